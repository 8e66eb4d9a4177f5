"""Join and split findings because a person said so. Evidence never undoes either."""

from collections.abc import Sequence

from state.models.finding import Finding
from state.models.work import Work
from triage.findings.finding_set import FindingSet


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
        findings.remove(other)
        problem = kept.problem or other.problem
        if kept.problem and other.problem:
            places = {(job.suite, job.job): job for job in other.problem.job_results}
            for job in kept.problem.job_results:
                theirs = places.get((job.suite, job.job))
                places[job.suite, job.job] = job.but(tests=(*job.tests, *(theirs.tests if theirs else ())))
            problem = kept.problem.but(job_results=tuple(places.values()))
        links = {link.number: link for link in (*kept.links, *other.links)}.values()
        pinned = (
            link.but(by_person=True, still_matches=True, why=link.why or "was joined by a maintainer") for link in links
        )
        is_bundle = kept.is_bundle or other.is_bundle or bool(kept.problem and other.problem)
        joined = kept.but(problem=problem, links=tuple(pinned), is_bundle=is_bundle)
        kept = findings.put(joined, [other.id, *other.aliases])
    return kept


def split(findings: FindingSet, finding: Finding, name: str) -> bool:
    """Take an issue out of its finding, or undo a join of failures. False if there is nothing to split."""
    if finding.is_bundle and not name.isdigit():
        # The next run gives each failure but the first a finding of its own again.
        findings.must_reread_ci = True
        findings.remove(finding)
        findings.put(finding.but(is_bundle=False, aliases=tuple(alias for alias in finding.aliases if alias.isdigit())))
        return True
    rest = tuple(link for link in finding.links if str(link.number) != name)
    if rest == finding.links or not (rest or finding.problem):
        return False
    names = [other for other in (finding.id, *finding.aliases) if other != name]
    findings.apart = (*findings.apart, *((name, other) for other in names))
    findings.remove(finding)
    if finding.id != name:
        findings.put(finding.but(links=rest, aliases=tuple(names[1:])))
        return True
    # The issue keeps its number as its id, and the lane that bears it is over.
    issue_alone = finding.but(aliases=(), problem=None, ci_outcomes=(), links=())
    findings.end(findings.put(issue_alone), "gone", f"a maintainer split issue {name} from the rest")
    if names:
        remainder = finding.but(id=names[0], aliases=tuple(names[1:]), links=rest, episode=1, lane=None, work=Work())
        # A veto, snooze or ignore still holds for the failure under its new id.
        findings.apply_event(remainder, "split-off")
    return True
