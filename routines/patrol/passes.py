"""A triage in one process: passes of read, plan and act."""

from gateways.errors import DawnpatrolError
from routines.patrol.outcome import Effects, differs
from routines.patrol.read_and_plan import InputFiles
from routines.patrol.run import SECONDS_TO_FINISH, TriageRun
from triage.plan.peers import in_groups
from triage.plan.planner import Plan, PlanLimits


def run_passes(run: TriageRun, files: InputFiles | None = None, only: str | None = None) -> None:
    """Repeat until a pass changes nothing or a limit is reached. `only` names the one finding to work on."""
    config = run.workspace.config
    new_lanes = config.max_lanes
    while True:
        start = run.outcome.state
        plan = run.plan(files or InputFiles(), _limits(run, new_lanes, only))
        run.count_pass()
        new_lanes -= sum(not order.resumed for order in plan.orders)
        if run.outcome.dry_run or (run.outcome.passes > 1 and plan.orders and not run.reserve(start)):
            return
        run.begin(plan)
        run.rerun_doubtful_failures()
        try:
            if plan.orders:
                _work_and_publish(run, plan)
            if (moved := run.cut_lanes_again(with_worktrees=True)) and not run.outcome.stopped_by:
                # A patch that moved is verified again, and one that could not move is made again.
                plan = run.plan_for(moved, _limits(run, new_lanes, only))
                new_lanes -= sum(not order.resumed for order in plan.orders)
                if any(order.finding.work.due for order in plan.orders):
                    _work_and_publish(run, plan)
        except DawnpatrolError as error:
            run.note(Effects.of_error(error))
        run.finish_pass()
        outcome, has_time = run.outcome, run.workspace.deadline.remaining > 0
        if outcome.troubles or outcome.stopped_by or outcome.paused or not differs(start.ledger, outcome.state.ledger):
            return
        if outcome.passes == config.max_runs or not has_time:
            run.stop_for("budget-runs" if has_time else "max-duration")
            return


def _limits(run: TriageRun, new_lanes: int, only: str | None) -> PlanLimits:
    dollars = run.workspace.config.max_cost - (run.outcome.effects.cost or 0)
    seconds = run.workspace.deadline.remaining + SECONDS_TO_FINISH
    return PlanLimits(new_lanes, dollars, seconds, run.outcome.record.run_id, only)


def _work_and_publish(run: TriageRun, plan: Plan) -> None:
    from lanes.work.parallel import work_lanes  # slow to import, and a quiet run has no use for it

    base = run.repo.base()
    if due := [order for order in plan.orders if order.finding.work.due]:
        results = work_lanes(run.repo, in_groups(due, run.workspace.config), base, plan.dollars)
        is_late = run.workspace.deadline.remaining < run.workspace.config.max_duration / 2
        if is_late and any(result.ran_out_of_time for result in results.values()):
            run.stop_for("max-duration")
        elif any(r.stop == "deferred" and r.agent_attempts and not r.error for r in results.values()):
            run.stop_for("max-cost")
        run.allow_finishing()
        run.record_results(due, results)
        if run.outcome.has_read_everything:
            run.close_lanes()  # those of findings that were joined to another
    run.publish(plan.orders, base, with_worktrees=True)
    run.describe_joined_drafts(base)
