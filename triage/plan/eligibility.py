"""Which findings get a lane, and which lanes are worked again."""

from collections.abc import Sequence
from datetime import datetime

from state.config.project import Config
from state.models.ci_history import LASTING_RUNS
from state.models.finding import Finding
from state.models.issue import Issue
from state.models.ledger import Ledger
from triage.findings.fingerprint import digest
from triage.plan.fixable import has_fixer
from triage.plan.handover import gets_draft

AWAITS_GO_AHEAD = "waits for a go-ahead"
_FIXING_SETTINGS = {
    "agent", "fixers", "revert", "checks", "setup", "test", "test_network", "test_env", "test_timeout",
    "max_attempts_per_lane", "max_cost_per_lane", "max_lane_duration",
}  # fmt: skip


def is_trusted(issue: Issue, finding: Finding, ledger: Ledger, config: Config) -> bool:
    """Tell whether an issue's text may reach a brief or an agent."""
    return issue.from_file or "strangers" in config.lanes_for or is_by_writer(issue, ledger) or has_go(issue, finding)


def has_go(issue: Issue, finding: Finding) -> bool:
    approved = (finding.work.go or {}).get(issue.number)
    return approved is not None and approved == issue.text_digest


def is_by_writer(issue: Issue, ledger: Ledger) -> bool:
    return not issue.from_file and ledger.tracker.writers.get(issue.author or "", False)


def may_close(issue: Issue, finding: Finding, ledger: Ledger) -> bool:
    """Tell whether a proven patch may say that it fixes a trusted issue."""
    names_test = any(link.number == issue.number and link.still_matches and link.names_test for link in finding.links)
    return has_go(issue, finding) or (names_test and is_by_writer(issue, ledger))


def is_new(issue: Issue, ledger: Ledger) -> bool:
    return issue.number > (ledger.tracker.backlog_ends or 0)


def reason_to_wait(finding: Finding, trusted: Sequence[Issue], ledger: Ledger, config: Config) -> str:
    """Say why a finding gets no lane. Empty if it gets one when there is room."""
    if finding.work.go is not None and (finding.problem or trusted):
        return ""
    if finding.work.go:
        return "was edited after its go-ahead, and waits for another"
    if problem := finding.problem:
        if problem.is_quality_gate:
            return "no lane without a go-ahead: it is a quality gate"
        if finding.flaky:
            return "no lane: flaky"
        if not problem.red or all(job.green_elsewhere for job in problem.red):
            return "no lane: it may be over"
        was_tried = finding.work.result and not (finding.work.due or finding.work.flaky_test)
        if finding.work.result and was_tried and (until := _awaited(finding, trusted, config)):
            return "; ".join(filter(None, [finding.work.result.reproduction.rstrip("."), until]))
        if problem.is_outage:
            return "no lane: infrastructure"
        return "no lane without a go-ahead: its job timed out" if problem.failure_class == "infra" else ""
    wanted = finding.kind == "bug" or (finding.kind == "feature" and "features" in config.lanes_for)
    takes_new = config.agent is not None or bool(config.lanes_for)
    if wanted and any(
        issue.from_file or "backlog" in config.lanes_for or (takes_new and is_new(issue, ledger)) for issue in trusted
    ):
        return ""
    return AWAITS_GO_AHEAD


def _awaited(finding: Finding, trusted: Sequence[Issue], config: Config) -> str:
    """Say what must happen before a failure that its lane did not confirm gets another."""
    assert finding.problem is not None
    if config.handover != "confirmed":
        return "no lane until CI is red again" if finding.problem.times_seen < 2 else ""
    is_changed = finding.work.evidence != evidence_digest(finding, trusted, config)
    if is_changed or gets_draft(finding, config, has_patch=False):
        return ""
    if finding.track_record and finding.track_record.fails_with:
        return f"it fails together with finding {finding.track_record.fails_with}, which stands for both"
    return f"no draft until it has failed {LASTING_RUNS} runs in a row"


def evidence_digest(finding: Finding, trusted: Sequence[Issue], config: Config) -> str:
    """Digest what could make another try end otherwise: the way it fails, the reports, and the settings."""
    # `replay` counts only when it is off, so that stored digests stay valid.
    settings = config.model_dump_json(include=_FIXING_SETTINGS if config.replay else {*_FIXING_SETTINGS, "replay"})
    facts = [finding.problem.signature] if finding.problem else [issue.text_digest for issue in trusted]
    return digest(settings, *facts)


def has_new_evidence(finding: Finding, trusted: Sequence[Issue], config: Config) -> bool:
    """Tell whether our open lane deserves a new round. One with a patch gets it only as a revision."""
    assert finding.lane is not None
    work = finding.work
    if work.flaky_test:
        return config.has_fixer and work.revision is not None and not work.deferred
    if not has_fixer(finding, config) or finding.flaky or (finding.problem and not finding.problem.red):
        return False
    if finding.problem and finding.problem.is_quality_gate and work.go is None:
        return False
    if work.revision:
        return not work.deferred
    if finding.lane.has_patch:
        return False
    return work.files_changed or work.evidence != evidence_digest(finding, trusted, config)


def has_deferred_work(finding: Finding, config: Config, now: datetime) -> bool:
    """Tell whether a round that a cap, an outage or a passing failure cut short should go on now."""
    work = finding.work
    is_wanted = work.revision is not None or not (finding.lane and finding.lane.has_patch)
    is_time = work.not_before is None or work.not_before <= now
    return work.deferred and has_fixer(finding, config) and is_wanted and is_time and not finding.flaky
