"""The morning patrol in one process: passes of read, plan and act."""

from dataclasses import dataclass, field, replace

from routines.patrol import apply_plan
from routines.patrol.outcome import differs
from routines.patrol.read_and_plan import InputFiles, choose_sources, read_and_plan
from routines.patrol.run import SECONDS_TO_FINISH, Run
from triage.evidence import Snapshot
from triage.plan.planner import Plan, PlanLimits


@dataclass(frozen=True)
class Request:
    inputs: InputFiles = field(default_factory=InputFiles)
    only: str | None = None


def patrol(run: Run, request: Request) -> None:
    outcome, config = run.outcome, run.config
    new_lanes = config.max_lanes
    while True:
        start = outcome.memory
        dollars = config.max_cost - (outcome.effects.cost or 0)
        seconds = run.deadline.remaining + SECONDS_TO_FINISH
        snapshot, plan = look(
            run, request.inputs, PlanLimits(new_lanes, dollars, seconds, outcome.record.run_id, request.only)
        )
        outcome.passes += 1
        run.connection.default_head = None  # By the next pass it may have moved.
        new_lanes -= sum(not order.resumed for order in plan.orders)
        if outcome.dry_run:
            return
        if outcome.passes > 1 and plan.orders and not run.custody.reserve(outcome.memory):
            outcome.memory = start
            return
        apply_plan.begin(run, snapshot, plan)
        if plan.orders:
            _work_and_publish(run, plan)
        apply_plan.finish(run, snapshot)
        if outcome.troubles or outcome.stopped_by or outcome.paused or not differs(start.ledger, run.ledger):
            return
        if outcome.passes == config.max_runs or not run.deadline.remaining:
            outcome.stopped_by = "budget-runs" if run.deadline.remaining else "max-duration"
            return


def look(run: Run, inputs: InputFiles, allowance: PlanLimits) -> tuple[Snapshot, Plan]:
    """Read and plan, and take the result as the run's memory."""
    outcome = run.outcome
    sources = choose_sources(run.workspace, run.connection, inputs)
    snapshot, plan = read_and_plan(run.workspace, run.connection, outcome.memory, sources, allowance)
    outcome.sources, outcome.plan, outcome.paused = snapshot.sources, plan, snapshot.paused
    outcome.memory = replace(outcome.memory, ledger=plan.ledger, issues=snapshot.issues)
    return snapshot, plan


def _work_and_publish(run: Run, plan: Plan) -> None:
    from lanes.work.parallel import work_lanes  # slow to import, and a quiet run has no use for it

    with run.outcome.effects.step():
        base = run.site.base()
        if due := [order for order in plan.orders if order.finding.work.due]:
            results = work_lanes(run.site, due, base, plan.dollars)
            is_late = run.deadline.remaining < run.config.max_duration / 2
            if is_late and any(result.ran_out_of_time for result in results.values()):
                run.outcome.stopped_by = "max-duration"
            elif any(
                result.stop == "deferred" and result.agent_attempts and not result.error for result in results.values()
            ):
                run.outcome.stopped_by = "max-cost"
            run.allow_finishing()
            apply_plan.enter_results(run, due, results)
        apply_plan.publish_lanes(run, plan.orders, base, with_worktrees=True)
