"""From a snapshot to findings. Pure: the same evidence gives the same findings."""

from collections.abc import Mapping
from datetime import timedelta

from state.config.project import Config
from state.models.finding import Finding, Problem
from state.models.issue import Issue
from state.models.ledger import Ledger
from triage.evidence import Evidence
from triage.findings import failures, issue_findings, lane_status, match_logless_failures
from triage.findings.finding_set import FindingSet
from triage.findings.steering import Steering
from triage.plan import rank
from triage.plan.planner import INBOX_SIZE

_REMEMBER_ENDED_FOR = timedelta(days=365)
_MOST_ENDED = 300


def update_findings(evidence: Evidence, config: Config) -> Ledger:
    board = FindingSet(evidence.ledger, evidence.now)
    issues = watched_issues(evidence.issues, config)
    lane_status.apply_feedback(board, evidence)
    lane_status.recover_names(board, evidence)
    before = _failures(board)
    failures.track_failures(board, evidence)
    issue_findings.track_issues(board, issues)
    issues_changed = evidence.issues != evidence.issues_before or config.digest != evidence.ledger.config_digest
    if issues and (issues_changed or _failures(board) != before):
        _link(board, issues, config, issues_changed=issues_changed)
    match_logless_failures.reunite(board, evidence)
    lane_status.track_pulls(board, evidence)
    ledger = evidence.ledger
    commands = Steering(board, issues, evidence.issues_before, ledger.tracker.writers).apply(ledger.commands)
    ledger = ledger.but(commands=commands, apart=board.apart)
    lane_status.track_lanes(board, evidence)
    # Blind is not quiet: what one source shows as over, the unread one might show as going on.
    if evidence.degraded:
        ledger = ledger.but(pulls_recovered=False) if lane_status.drop_blanks(board) else ledger
    else:
        failures.end_cleared(board)
        issue_findings.track_issues(board, issues)
        issue_findings.end_closed(board)
        ledger = ledger.but(config_digest=config.digest)
    issue_findings.classify(board, issues, config.kinds, everything=False)
    ledger = ledger.but(config_digest="") if board.must_reread else ledger
    return ledger.but(findings=_worth_keeping(board), leftovers=tuple(board.leftovers))


def watched_issues(issues: Mapping[int, Issue], config: Config) -> Mapping[int, Issue]:
    if not config.only.labels and not config.ignore.labels:
        return issues
    return {number: issue for number, issue in issues.items() if config.watches("labels", *issue.labels)}


def _link(board: FindingSet, issues: Mapping[int, Issue], config: Config, *, issues_changed: bool) -> None:
    from triage.findings import linking  # slow to import, and a quiet run has no use for it

    linking.join(board, issues)
    issue_findings.track_issues(board, issues)
    if issues_changed:
        linking.merge_duplicates(board, issues)
        issue_findings.classify(board, issues, config.kinds, everything=True)
        top = rank.ranked((finding for finding in board if finding.is_live), issues, config)[:INBOX_SIZE]
        linking.suggest_duplicates(board, issues, top)


def _failures(board: FindingSet) -> set[object]:
    return {(f.id, f.episode, f.problem.signature, f.problem.tests) for f in board.with_problems() if f.problem}


def _worth_keeping(board: FindingSet) -> tuple[Finding, ...]:
    """An ended finding is kept so that its return is known as one. Its evidence is not."""
    ended = [
        finding.but(problem=_trimmed(finding))
        for finding in board
        if not finding.is_live
        and (finding.problem or finding.earlier_pr or finding.links or finding.trials)
        and (finding.ignored or board.now - finding.changed_at < _REMEMBER_ENDED_FOR)
    ]
    ended.sort(key=lambda finding: (bool(finding.ignored), finding.changed_at), reverse=True)
    return (*(finding for finding in board if finding.is_live), *ended[:_MOST_ENDED])


def _trimmed(finding: Finding) -> Problem | None:
    if finding.problem is None:
        return None
    sightings = tuple(seen.but(tests=seen.tests[:3]) for seen in finding.problem.sightings[:1])
    return finding.problem.but(failures=(), excerpt="", sightings=sightings)
