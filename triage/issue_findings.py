"""Give every open issue a finding: its own, or that of the failure that it describes."""

from collections.abc import Iterable, Mapping

from state.config import KindLabels
from state.finding import Finding, IssueLink
from state.issue import Issue
from triage.board import Board
from triage.joining import match_issues
from triage.joining.match import Link
from triage.kinds import kind_of
from triage.likeness import same_issues, similar_issues

_MOST_ARRIVALS = 30


def track_issues(board: Board, issues: Mapping[int, Issue]) -> None:
    for known in board:
        if any(number not in issues for number in (*known.issues, *known.possibly)):
            links = tuple(link for link in known.links if link.number in issues)
            board.put(known.but(links=links, possibly=tuple(number for number in known.possibly if number in issues)))
    linked = {number for finding in board if finding.is_live for number in finding.issues}
    for number, issue in issues.items():
        finding = board.named(str(number))
        if finding is None:
            if number in linked:
                continue
            finding = Finding(id=str(number), changed_at=board.now)
            board.unannounced.add(finding.id)
        link = next((link for link in finding.links if link.number == number), None)
        is_as_it_was = link and (link.text_digest, link.updated_at) == (issue.text_digest, issue.updated_at)
        # An issue whose test passed stays settled until someone touches it.
        if link and is_as_it_was and (finding.is_live or (finding.state == "passed" and link.stands)):
            continue
        if not finding.is_live:
            finding = board.begin_again(finding)
        stands = link is None or link.by_person or (link.stands and link.text_digest == issue.text_digest)
        link = (link or IssueLink(number=number)).but(
            text_digest=issue.text_digest, updated_at=issue.updated_at, stands=stands
        )
        board.put(finding.but(links=_with(finding.links, link if finding.problem else link.but(why="", stands=True))))


def classify(board: Board, issues: Mapping[int, Issue], labels: KindLabels, *, everything: bool) -> None:
    for finding in board:
        # One that changed just now may have gained or lost its failure.
        if finding.is_live and finding.links and (everything or finding.problem or finding.changed_at == board.now):
            kind = "bug" if finding.problem else kind_of(issues[finding.issues[0]], labels)
            if kind != finding.kind:
                board.put(finding.but(kind=kind))


def join(board: Board, issues: Mapping[int, Issue]) -> None:
    problems = {f.id: f.problem.failures for f in board if f.is_live and f.problem and not f.problem.unread}
    for name, match in sorted(match_issues(problems, list(issues.values())).items()):
        for link in match.joined:
            _join_one(board, name, link, issues[link.number])
        red = board.named(name)
        assert red is not None
        board.remove(red := red.but(possibly=tuple(number for number in match.possibly if number not in red.issues)))
        board.put(_without_lapsed_links(red))


def merge_duplicates(board: Board, issues: Mapping[int, Issue]) -> None:
    """On hard evidence only. A finding that has a failure or a lane of its own is not merged away."""
    pairs = same_issues(list(issues.values()))
    root = {same.number: same.original for same in pairs}
    for finding in board:
        if finding.is_live and not finding.problem and finding.id.isdigit() and finding.aliases:
            own = root.get(int(finding.id), int(finding.id))
            unpinned = [link.number for link in finding.links if not link.by_person]
            # The evidence was withdrawn, or the original was closed.
            if lapsed := {str(number) for number in unpinned if root.get(number, number) != own}:
                board.remove(finding)
                board.put(_without(finding, lapsed))
    track_issues(board, issues)
    for same in pairs:
        copy, original = board.named(str(same.number)), board.named(str(same.original))
        if not copy or not original or copy.id == original.id or not (copy.is_live and original.is_live):
            continue
        links = tuple(link.but(why=link.why or same.why) if link.number == same.number else link for link in copy.links)
        kept, merged = (copy, original) if copy.problem or copy.lane else (original, copy)
        if not merged.problem and not merged.lane and not board.must_stay_apart(original, copy.names):
            board.remove(merged)
            board.put(kept.but(links=(*original.links, *links)), [merged.id, *merged.aliases])


def suggest_duplicates(board: Board, issues: Mapping[int, Issue], shown: Iterable[Finding]) -> None:
    """For the findings that people will see, and for the newest arrivals."""
    arrivals = sorted((int(name) for name in board.unannounced if name.isdigit()), reverse=True)[:_MOST_ARRIVALS]
    numbers = {*arrivals, *(finding.issues[0] for finding in shown if finding.links)} & issues.keys()
    for number, similar in similar_issues(list(issues.values()), numbers).items() if numbers else ():
        if (finding := board.named(str(number))) and not finding.problem:
            near = [other.number for other in similar if other.near and other.number not in finding.issues]
            board.put(finding.but(possibly=tuple(near[:3])))


def end_closed(board: Board) -> None:
    for finding in board:
        if finding.is_live and finding.problem is None and not finding.links:
            was_issue = finding.id.isdigit() and all(name.isdigit() for name in finding.aliases)
            board.end(finding, "gone", "the issue was closed" if was_issue else "the failure is no longer seen")


def _without_lapsed_links(red: Finding) -> Finding:
    """An id never changes, so the issue that gave it stays linked. It is listed again once the failure is over."""
    lapsed = {str(link.number) for link in red.links if not link.stands} - {red.id}
    links = (
        link if link.stands else link.but(why="was edited, and may not be about this", names_test=False)
        for link in red.links
    )
    return _without(red.but(links=tuple(links)), lapsed)


def _without(finding: Finding, numbers: set[str]) -> Finding:
    return finding.but(
        links=tuple(link for link in finding.links if str(link.number) not in numbers),
        aliases=tuple(name for name in finding.aliases if name not in numbers),
    )


def _join_one(board: Board, name: str, link: Link, issue: Issue) -> None:
    red, other = board.named(name), board.named(str(link.number))
    assert red is not None
    if board.must_stay_apart(red, {str(link.number)}):
        return
    joined = IssueLink(
        number=link.number,
        why=link.why,
        names_test=link.names_test,
        text_digest=issue.text_digest,
        updated_at=issue.updated_at,
    )
    red = board.put(red.but(links=_with(red.links, joined)))
    # An issue that another failure owns, or that has a lane of its own as well, is linked and not merged.
    if other is None or other.id == red.id or other.problem or other.ignored or (other.lane and red.lane):
        return
    fresh = red.id in board.unannounced and not red.id.isdigit()
    kept, merged = (other, red) if (other.lane or fresh) and not red.lane else (red, other)
    board.remove(merged)
    links = (*red.links, *(known for known in other.links if known.number not in red.issues))
    board.put(
        kept.but(problem=red.problem, trials=red.trials, flaky=red.flaky, links=links), [merged.id, *merged.aliases]
    )


def _with(links: tuple[IssueLink, ...], link: IssueLink) -> tuple[IssueLink, ...]:
    return tuple(({known.number: known for known in links} | {link.number: link}).values())
