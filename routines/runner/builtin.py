"""Triage as a routine: its outcome as a product, and its digest as the output."""

from routines.core.workspace import Workspace
from routines.patrol.outcome import Outcome, differs
from routines.patrol.passes import Request, patrol
from routines.patrol.run import Run
from routines.runner.history import product_in
from routines.runner.outbox import Outbox
from routines.runner.run_input import RunResult
from state.markup import one_line
from state.models.finding import OPEN, Finding
from state.models.routine_state import RoutineRun
from state.models.run_record import RunRecord
from state.store.loop_state import describe_rest

_MOST_LISTED = 10


def patrol_as(run: RoutineRun, workspace: Workspace, seconds: float) -> RunResult:
    """Under the runner's id, so that both records are of one run."""
    deadline = workspace.require_repository().git.deadline
    deadline.reset(min(seconds, workspace.config.max_duration))
    record = RunRecord(run_id=run.run_id, status="running", started_at=run.started_at)
    outcome = Run(workspace, deadline, resuming=record).perform(lambda begun: patrol(begun, Request()))
    return product_of(outcome, run, workspace)


def product_of(outcome: Outcome, run: RoutineRun, workspace: Workspace) -> RunResult:
    product = product_in(outcome.record)
    if product.status == "silent" and outcome.newly_passed:
        product = product.but(status="done")
    has_news = product.status == "failed" and outcome.plan and differs(outcome.before.ledger, outcome.memory.ledger)
    text = _digest(outcome, workspace) if product.status == "done" or has_news else None
    if text is None and product.status != "silent":
        return product
    return product.but(digest=Outbox(workspace.require_checkout()).save(run, text or "SILENT\n"), text=text)


def _digest(outcome: Outcome, workspace: Workspace) -> str:
    web_url = workspace.github.address.web_url if workspace.github else None
    findings = [finding for finding in outcome.memory.ledger.live if finding.state in OPEN]
    lines = [f"{rank}. {_line(finding, web_url)}" for rank, finding in enumerate(findings[:_MOST_LISTED], start=1)]
    if rest := findings[_MOST_LISTED:]:
        lines.append(f"And {len(rest)} more: {describe_rest(rest)}.")
    lines += [f"Passed: {one_line(finding.title, 120)}" for finding in outcome.newly_passed[:_MOST_LISTED]]
    return "\n".join([outcome.record.summary, "", *lines, ""])


def _line(finding: Finding, web_url: str | None) -> str:
    lane = finding.lane
    where = f": {f'{web_url}/pull/{lane.pr}' if lane.pr and web_url else lane.branch}" if lane else ""
    return f"{one_line(finding.title, 120)} (finding {finding.id}, {finding.state}{where})"
