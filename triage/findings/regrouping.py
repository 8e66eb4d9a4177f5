"""Join and split findings. Evidence never undoes what a person did."""

from collections.abc import Sequence
from itertools import combinations, product

from state.models.finding import Finding, JoinedFinding, Problem
from state.models.work import Work
from triage.findings.causes import Cause, joined_signature
from triage.findings.finding_set import FindingSet

_SAMPLE_FAILURES = 10


def join(findings: FindingSet, members: Sequence[Finding]) -> Finding:
    """Merge findings into one. The id kept is that with an open lane, else a patch, a lane or a failure."""

    def at_stake(finding: Finding) -> tuple[bool, ...]:
        lane = finding.lane
        return bool(lane and lane.is_open), bool(lane and lane.has_patch), lane is not None, finding.problem is not None

    kept, *others = sorted(members, key=at_stake, reverse=True)
    findings.apart = tuple(pair for pair in findings.apart if not set(pair) <= {n for f in members for n in f.names})
    for other in others:
        if other.lane:
            findings.end(other, "gone", f"it was joined with finding {kept.id}")
        kept = _merge(findings, kept, other)
        pinned = (
            link.but(by_person=True, still_matches=True, why=link.why or "was joined by a maintainer")
            for link in kept.links
        )
        kept = findings.put(kept.but(links=tuple(pinned), joined=()))
    return kept


def take_in(findings: FindingSet, kept: Finding, other: Finding, why: str) -> Finding:
    """Make `other` part of `kept`, for this episode, because a lane showed that they have one cause."""
    has_branch = other.lane is not None and other.lane.head is not None
    own = other.without(other.joined)
    member = JoinedFinding(
        id=other.id,
        aliases=own.aliases,
        episode=other.episode if has_branch else other.episode - 1,
        earlier_pr=(other.lane and other.lane.pr) or other.earlier_pr,
        why=why,
    )
    if has_branch:
        findings.end(other.but(joined=()), "gone", f"it was joined with finding {kept.id}")
    # With a maintainer's join among them, all stay one for good.
    joined = () if _is_by_person(kept) or _is_by_person(other) else (*kept.joined, member, *other.joined)
    go = kept.work.go if other.work.go is None else other.work.go | (kept.work.go or {})
    # The planner takes the evidence anew, so that the join does not count as a reason to pay again.
    return _merge(findings, kept.but(joined=joined, work=kept.work.but(evidence="", go=go)), other)


def split(findings: FindingSet, finding: Finding, name: str) -> bool:
    """Take an issue out of its finding, or undo a join of failures. False if there is nothing to split."""
    named = [member for member in finding.joined if name in member.names]
    if members := named or (finding.joined if name == finding.id or not name.isdigit() else ()):
        findings.must_reread_ci = True
        kept = findings.release(finding, members, "gone", f"a maintainer split it from finding {finding.id}")
        findings.put(_to_describe_again(kept))
        _keep_apart(findings, [kept.names, *(member.names for member in members)])
        return True
    if finding.is_bundle and not name.isdigit():
        # The next run gives each failure but the first a finding of its own again.
        findings.must_reread_ci = True
        _keep_apart(findings, [{other} for other in sorted(finding.names) if not other.isdigit()])
        findings.remove(finding)
        issues = tuple(alias for alias in finding.aliases if alias.isdigit())
        findings.put(_to_describe_again(finding.but(is_bundle=False, aliases=issues)))
        return True
    rest = tuple(link for link in finding.links if str(link.number) != name)
    if rest == finding.links or not (rest or finding.problem):
        return False
    names = [other for other in (finding.id, *finding.aliases) if other != name]
    findings.apart = (*findings.apart, *((name, other) for other in names))
    findings.remove(finding)
    if finding.id != name:
        findings.put(_to_describe_again(finding.but(links=rest, aliases=tuple(names[1:]))))
        return True
    # The issue keeps its number as its id, and the lane that bears it is over.
    issue_alone = finding.but(aliases=(), problem=None, ci_outcomes=(), links=())
    findings.end(findings.put(issue_alone), "gone", f"a maintainer split issue {name} from the rest")
    if names:
        remainder = finding.but(id=names[0], aliases=tuple(names[1:]), links=rest, episode=1, lane=None, work=Work())
        # A veto, snooze or ignore still holds for the failure under its new id.
        findings.apply_event(remainder, "split-off")
    return True


def describe_split_drafts_again(findings: FindingSet) -> None:
    """Call this once CI has been read again after a split, since only then does each finding have its own failure."""
    for name in {name for pair in findings.apart for name in pair}:
        if (finding := findings.named(name)) and finding.is_live:
            findings.put(_to_describe_again(finding))


def _merge(findings: FindingSet, kept: Finding, other: Finding) -> Finding:
    """Give `kept` the names, failures and issues of `other`, which leaves the findings."""
    findings.remove(other)
    merged = kept.but(
        problem=_joined_problem(kept.problem, other.problem),
        links=tuple({link.number: link for link in (*kept.links, *other.links)}.values()),
        is_bundle=kept.is_bundle or other.is_bundle or bool(kept.problem and other.problem),
    )
    return findings.put(_to_describe_again(merged), [other.id, *other.aliases])


def _to_describe_again(finding: Finding) -> Finding:
    """Ask for a new description of its draft, unless the ledger has lost the lane's result, which only the old has."""
    has_draft = finding.lane is not None and finding.lane.pr is not None
    return finding.with_lane(needs_description=True) if has_draft and finding.work.result else finding


def _is_by_person(finding: Finding) -> bool:
    return finding.is_bundle and not finding.joined


def _keep_apart(findings: FindingSet, groups: Sequence[set[str]]) -> None:
    pairs = (pair for one, other in combinations(groups, 2) for pair in product(sorted(one), sorted(other)))
    findings.apart = tuple(dict.fromkeys((*findings.apart, *pairs)))


def _joined_problem(kept: Problem | None, other: Problem | None) -> Problem | None:
    """Combine two problems as the next reading of the same run would."""
    if not (kept and other):
        return kept or other
    places = {(job.suite, job.job): job for job in kept.job_results}
    for job in other.job_results:
        ours = places.get((job.suite, job.job))
        if ours and ours.outcome == job.outcome:
            places[job.suite, job.job] = ours.but(tests=tuple(sorted({*ours.tests, *job.tests})))
        elif ours is None or job.outcome == "red":
            places[job.suite, job.job] = job
    problem = kept.but(job_results=tuple(places.values()))
    first = problem.red[0] if problem.red else None
    if not first or not all(any((j.suite, j.job) == (first.suite, first.job) for j in p.red) for p in (kept, other)):
        return problem
    # The first red job sets the text, and both fail in it.
    failures = sorted((*kept.failures, *other.failures), key=lambda failure: failure.test or "")
    if failures and first.tests and not (kept.is_mass or other.is_mass):
        problem = problem.but(title=Cause((), tuple(failures[0].but(test=test) for test in first.tests)).title)
    if failures and failures[0] not in kept.failures:
        # The excerpt must show the error that is named first.
        problem = problem.but(excerpt=other.excerpt, excerpt_is_compared=other.excerpt_is_compared)
    signature = joined_signature(kept.signature, other.signature)
    return problem.but(signature=signature, failures=tuple(failures[:_SAMPLE_FAILURES]))
