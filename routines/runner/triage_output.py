"""Write triage's output: a short list of the open findings, which is delivered like any routine's."""

from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome, differs
from routines.runner.outbox import Outbox
from state.markup import one_line
from state.models.finding import OPEN, Finding
from state.models.run_record import RunRecord
from state.store.loop_state import describe_rest

_MOST_LISTED = 10


def save_triage_output(outcome: Outcome, workspace: Workspace) -> RunRecord:
    """Save the output if the triage has news, and return its record with that output."""
    run = outcome.record
    if run.status == "silent" and outcome.newly_passed:
        run = run.but(status="done")
    has_news = run.status == "failed" and outcome.plan and differs(outcome.before, outcome.state.ledger)
    text = _findings_text(outcome, workspace) if run.status == "done" or has_news else None
    if text is None and run.status != "silent":
        return run
    return run.but(digest=Outbox(workspace.require_checkout()).save(run, text or "SILENT\n"), text=text)


def _findings_text(outcome: Outcome, workspace: Workspace) -> str:
    web_url = workspace.github.address.web_url if workspace.github else None
    findings = [finding for finding in outcome.state.ledger.live if finding.state in OPEN]
    lines = [f"{rank}. {_line(finding, web_url)}" for rank, finding in enumerate(findings[:_MOST_LISTED], start=1)]
    if rest := findings[_MOST_LISTED:]:
        lines.append(f"And {len(rest)} more: {describe_rest(rest)}.")
    lines += [f"Passed: {one_line(finding.title, 120)}" for finding in outcome.newly_passed[:_MOST_LISTED]]
    return "\n".join([outcome.record.reason, "", *lines, ""])


def _line(finding: Finding, web_url: str | None) -> str:
    lane = finding.lane
    where = f": {f'{web_url}/pull/{lane.pr}' if lane.pr and web_url else lane.branch}" if lane else ""
    return f"{one_line(finding.title, 120)} (finding {finding.id}, {finding.state}{where})"
