"""Join and split findings because a person said so. Evidence never undoes either."""

from collections.abc import Sequence

from state.models.finding import Finding
from state.models.work import Work
from triage.findings.finding_set import FindingSet


def join(board: FindingSet, findings: Sequence[Finding]) -> Finding:
    """The one with the most to lose keeps its id: an open lane, a patch, a failure."""

    def worth(finding: Finding) -> tuple[bool, ...]:
        lane = finding.lane
        return bool(lane and lane.is_open), bool(lane and lane.has_patch), lane is not None, finding.problem is not None

    kept, *others = sorted(findings, key=worth, reverse=True)
    board.apart = tuple(pair for pair in board.apart if not set(pair) <= {n for f in findings for n in f.names})
    for other in others:
        if other.lane:
            board.end(other, "gone", f"it was joined with finding {kept.id}")
        board.remove(other)
        problem = kept.problem or other.problem
        if kept.problem and other.problem:
            places = {(seen.suite, seen.job): seen for seen in other.problem.sightings}
            for seen in kept.problem.sightings:
                theirs = places.get((seen.suite, seen.job))
                places[seen.suite, seen.job] = seen.but(tests=(*seen.tests, *(theirs.tests if theirs else ())))
            problem = kept.problem.but(sightings=tuple(places.values()))
        links = {link.number: link for link in (*kept.links, *other.links)}.values()
        pinned = (link.but(by_person=True, stands=True, why=link.why or "was joined by a maintainer") for link in links)
        is_bundle = kept.is_bundle or other.is_bundle or bool(kept.problem and other.problem)
        kept = board.put(
            kept.but(problem=problem, links=tuple(pinned), is_bundle=is_bundle), [other.id, *other.aliases]
        )
    return kept


def split(board: FindingSet, finding: Finding, name: str) -> bool:
    """Take an issue out of its finding, or undo a join of failures. False if there is nothing to part."""
    if finding.is_bundle and not name.isdigit():
        # The next run gives each failure but the first a finding of its own again.
        board.must_reread = True
        board.remove(finding)
        board.put(finding.but(is_bundle=False, aliases=tuple(alias for alias in finding.aliases if alias.isdigit())))
        return True
    rest = tuple(link for link in finding.links if str(link.number) != name)
    if rest == finding.links or not (rest or finding.problem):
        return False
    names = [other for other in (finding.id, *finding.aliases) if other != name]
    board.apart = (*board.apart, *((name, other) for other in names))
    board.remove(finding)
    if finding.id != name:
        board.put(finding.but(links=rest, aliases=tuple(names[1:])))
        return True
    # The issue keeps its number as its id, and the lane that bears it is over.
    issue_alone = finding.but(aliases=(), problem=None, trials=(), links=())
    board.end(board.put(issue_alone), "gone", f"a maintainer split issue {name} from the rest")
    if names:
        remainder = finding.but(id=names[0], aliases=tuple(names[1:]), links=rest, episode=1, lane=None, work=Work())
        # A person's no still holds for the failure, whatever it is called.
        said_no = finding.state in ("vetoed", "snoozed", "ignored")
        board.put(remainder if said_no else remainder.but(state="inbox", note=""))
    return True
