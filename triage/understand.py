"""From a snapshot to findings. Pure: the same evidence gives the same findings."""

from collections.abc import Mapping
from datetime import timedelta

from state.config import Config
from state.finding import Finding
from state.issue import Issue
from state.ledger import Ledger
from triage import failures, issue_findings, lane_status
from triage.board import Board
from triage.snapshot import Snapshot

_REMEMBER_ENDED_FOR = timedelta(days=365)
_MOST_ENDED = 300


def understand(snapshot: Snapshot, config: Config) -> Ledger:
    board = Board(snapshot.ledger, snapshot.now)
    issues = watched_issues(snapshot.issues, config)
    lane_status.recover_names(board, snapshot)
    failures.track_failures(board, snapshot)
    issue_findings.track_issues(board, issues)
    if snapshot.issues_changed or snapshot.runs or config.digest != snapshot.ledger.config_digest:
        issue_findings.join(board, issues)
        issue_findings.classify(board, issues, config.kinds)
    lane_status.track_pulls(board, snapshot)
    # Blind is not quiet: what one source shows as over, the unread one might show as going on.
    if not snapshot.degraded:
        failures.end_cleared(board)
        issue_findings.track_issues(board, issues)
        issue_findings.end_closed(board)
    digest = snapshot.ledger.config_digest if snapshot.degraded else config.digest
    return snapshot.ledger.but(findings=_worth_keeping(board), leftovers=tuple(board.leftovers), config_digest=digest)


def watched_issues(issues: Mapping[int, Issue], config: Config) -> Mapping[int, Issue]:
    if not config.only.labels and not config.ignore.labels:
        return issues
    return {number: issue for number, issue in issues.items() if config.watches("labels", *issue.labels)}


def _worth_keeping(board: Board) -> tuple[Finding, ...]:
    """An ended finding is kept so that its return is known as one. Its evidence is not."""
    ended = [
        finding.but(problem=_trimmed(finding))
        for finding in board
        if not finding.is_live
        and (finding.problem or finding.earlier_pr or finding.links)
        and board.now - finding.changed_at < _REMEMBER_ENDED_FOR
    ]
    ended.sort(key=lambda finding: finding.changed_at, reverse=True)
    return (*(finding for finding in board if finding.is_live), *ended[:_MOST_ENDED])


def _trimmed(finding: Finding) -> object:
    if finding.problem is None:
        return None
    sightings = tuple(seen.but(tests=seen.tests[:3]) for seen in finding.problem.sightings[:1])
    return finding.problem.but(failures=(), excerpt="", sightings=sightings)
