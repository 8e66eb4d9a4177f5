"""The morning patrol as four jobs, so that none holds a write token while it runs the repository's code."""

from pathlib import Path

from gateways.errors import DawnpatrolError, UsageError
from lanes.core.context import RepoContext
from lanes.work.parallel import work_lanes
from lanes.work.reproduce import target_for_patches, target_of
from routines.core.open_state import site_for
from routines.core.workspace import Workspace
from routines.patrol import apply_plan
from routines.patrol.check_results import vetted_result
from routines.patrol.handoff import (
    RESULT_FILE,
    VERDICT_FILE,
    ForgeryError,
    Handoff,
    SealedVerdict,
    read_file,
    write_file,
)
from routines.patrol.passes import look
from routines.patrol.read_and_plan import InputFiles
from routines.patrol.run import Run
from state.models.work import LaneResult
from triage.evidence import Snapshot
from triage.plan.planner import Plan, PlanLimits

_SECONDS_IN_QUEUES = 1800


def plan_job(run: Run, only: str | None) -> Handoff | None:
    """None when no lane needs working: the morning then ends in this job."""
    if run.workspace.github is None:
        raise UsageError("The jobs need GitHub", "Set GITHUB_REPOSITORY and GITHUB_TOKEN, or use `dawnpatrol triage`.")
    config, outcome = run.config, run.outcome
    seconds = 2 * config.max_duration + _SECONDS_IN_QUEUES
    snapshot, plan = look(
        run, InputFiles(), PlanLimits(config.max_lanes, config.max_cost, seconds, outcome.record.run_id, only)
    )
    outcome.passes += 1
    if outcome.dry_run:
        return None
    apply_plan.begin(run, snapshot, plan)
    due = tuple(order for order in plan.orders if order.finding.work.due)
    if not due:
        _publish_and_finish(run, snapshot, plan)
        return None
    base = run.site.base()
    outcome.memory = run.custody.save(outcome.memory) if outcome.effects.reaped else outcome.memory
    record = outcome.record.but(usage=run.usage(), errors=tuple(outcome.effects.errors))
    return Handoff(
        record=record, base=base, default_branch=run.connection.default_branch, orders=due, dollars=plan.dollars
    )


def work_job(workspace: Workspace, handoff: Handoff, lane: str, out: Path) -> LaneResult:
    order = handoff.order_for(lane)
    # These jobs cannot share a purse, so one whose dollars were not set aside takes an even part.
    dollars = order.grant.dollars if order.grant.is_set_aside else handoff.dollars / len(handoff.orders)
    result = work_lanes(_site(workspace, handoff), [order], handoff.base, dollars)[lane]
    write_file(out / RESULT_FILE, result)
    return result


def verify_job(workspace: Workspace, handoff: Handoff, lane: str, results: Path, out: Path, seal: str) -> SealedVerdict:
    """Always writes a verdict, which replaces any that the work job uploaded under its name."""
    from lanes.checkout import CheckoutFactory  # slow to import, and the plan job has no use for these
    from lanes.verifier import Verifier

    order, verdict = handoff.order_for(lane), SealedVerdict()
    try:
        if (result := read_file(results / RESULT_FILE, LaneResult)) and result.patch_base64:
            site = _site(workspace, handoff)
            bench = CheckoutFactory.for_lanes(site.repository, site.config, site.repository.git.deadline)
            target = target_for_patches(target_of(site, order.finding), result)
            verdict = SealedVerdict(receipt=Verifier(bench, handoff.base, target).verify(result.patch))
    except (DawnpatrolError, ValueError) as error:
        verdict = SealedVerdict(note=f"it could not be verified: {error}")
    write_file(out / VERDICT_FILE, verdict.signed(seal, handoff.record.run_id, lane))
    return verdict


def publish_job(run: Run, handoff: Handoff, artifacts: Path, seal: str) -> None:
    site = run.site
    assert site.hosting is not None
    run.custody.resume()
    run.outcome.effects.errors += handoff.record.errors
    site.hosting.remote.fetch(handoff.base)
    results = {order.finding.id: vetted_result(site, handoff, order, artifacts, seal) for order in handoff.orders}
    apply_plan.enter_results(run, handoff.orders, results)
    _look_again_and_finish(run)


def publish_without_plan(run: Run, error: ForgeryError) -> None:
    """No lane's result can be trusted without the plan, but people are still told, and the run still ends."""
    run.outcome.effects.errors.append(str(error))
    _look_again_and_finish(run)


def _look_again_and_finish(run: Run) -> None:
    # A second look, which starts nothing, rechecks pause, vetoes, claims and branch heads.
    snapshot, plan = look(run, InputFiles(), PlanLimits(0))
    apply_plan.begin(run, snapshot, plan)
    _publish_and_finish(run, snapshot, plan)


def _publish_and_finish(run: Run, snapshot: Snapshot, plan: Plan) -> None:
    if plan.orders:
        with run.outcome.effects.step():
            apply_plan.publish_lanes(run, plan.orders, run.site.base(), with_worktrees=False)
    apply_plan.finish(run, snapshot)


def _site(workspace: Workspace, handoff: Handoff) -> RepoContext:
    site = site_for(workspace, handoff.default_branch)
    if site.hosting:
        site.hosting.remote.fetch(handoff.base)
    return site
