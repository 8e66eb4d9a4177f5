"""Give every open issue a finding: its own, or that of the failure that it describes."""

from collections.abc import Mapping

from state.config import KindLabels
from state.finding import Finding, IssueLink
from state.issue import Issue
from triage.board import Board
from triage.joining import match_issues
from triage.joining.match import Link
from triage.kinds import kind_of


def track_issues(board: Board, issues: Mapping[int, Issue]) -> None:
    for known in board:
        if any(link.number not in issues for link in known.links):
            board.put(known.but(links=tuple(link for link in known.links if link.number in issues)))
    linked = {number for finding in board if finding.is_live for number in finding.issues}
    for number, issue in issues.items():
        finding = board.named(str(number))
        if finding is None:
            if number in linked:
                continue
            finding = Finding(id=str(number), changed_at=board.now)
            board.unannounced.add(finding.id)
        link = next((link for link in finding.links if link.number == number), None)
        if link and link.text_digest == issue.text_digest and finding.state != "gone":
            # An issue whose test passed stays settled until someone edits or reopens it.
            continue
        if not finding.is_live:
            finding = board.begin_again(finding)
        link = (link or IssueLink(number=number)).but(text_digest=issue.text_digest)
        board.put(finding.but(links=_with(finding.links, link)))


def classify(board: Board, issues: Mapping[int, Issue], labels: KindLabels) -> None:
    for finding in board:
        if finding.is_live and finding.links:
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
        board.put(red.but(possibly=tuple(number for number in match.possibly if number not in red.issues)))


def end_closed(board: Board) -> None:
    for finding in board:
        if finding.is_live and finding.problem is None and not finding.links:
            was_issue = finding.id.isdigit() and all(name.isdigit() for name in finding.aliases)
            board.end(finding, "gone", "the issue was closed" if was_issue else "the failure is no longer seen")


def _join_one(board: Board, name: str, link: Link, issue: Issue) -> None:
    red, other = board.named(name), board.named(str(link.number))
    assert red is not None
    joined = IssueLink(number=link.number, why=link.why, names_test=link.names_test, text_digest=issue.text_digest)
    red = board.put(red.but(links=_with(red.links, joined)))
    # An issue that another failure owns, or that has a lane of its own as well, is linked and not merged.
    if other is None or other.id == red.id or other.problem or (other.lane and red.lane):
        return
    fresh = red.id in board.unannounced and not red.id.isdigit()
    kept, merged = (other, red) if (other.lane or fresh) and not red.lane else (red, other)
    board.remove(merged)
    links = (*red.links, *(known for known in other.links if known.number not in red.issues))
    board.put(kept.but(problem=red.problem, links=links, kind="bug"), [merged.id, *merged.aliases])


def _with(links: tuple[IssueLink, ...], link: IssueLink) -> tuple[IssueLink, ...]:
    return tuple(({known.number: known for known in links} | {link.number: link}).values())
