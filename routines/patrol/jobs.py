"""A triage as four jobs, so that none holds a write token while it runs the repository's code."""

from pathlib import Path
from typing import TYPE_CHECKING

from gateways.errors import DawnpatrolError, UsageError
from lanes.core.context import RepoContext
from lanes.work.parallel import work_lanes
from lanes.work.reproduce import may_replay
from routines.core.job_files import ForgeryError
from routines.core.workspace import Workspace
from routines.patrol.check_results import read_lane_result
from routines.patrol.handoff import RESULT_FILE, VERDICT_FILE, Handoff, SealedVerdict, read_file, write_file
from routines.patrol.outcome import Effects
from routines.patrol.read_and_plan import InputFiles
from routines.patrol.run import TriageRun
from state.models.work import LaneResult
from triage.plan.peers import in_groups
from triage.plan.planner import Plan, PlanLimits

if TYPE_CHECKING:
    from lanes.replay.replay import Replay

_SECONDS_IN_QUEUES = 1800


def plan_job(run: TriageRun, only: str | None) -> Handoff | None:
    """Read and plan. Returns None if no lane needs working: the morning then ends in this job."""
    if run.workspace.github is None:
        raise UsageError("The jobs need GitHub", "Set GITHUB_REPOSITORY and GITHUB_TOKEN, or use `dawnpatrol triage`.")
    config, record = run.workspace.config, run.outcome.record
    seconds = 2 * config.max_duration + _SECONDS_IN_QUEUES
    plan = run.plan(InputFiles(), PlanLimits(config.max_lanes, config.max_cost, seconds, record.run_id, only))
    run.count_pass()
    if run.outcome.dry_run:
        return None
    run.begin(plan)
    run.rerun_doubtful_failures()
    if not (due := tuple(order for order in plan.orders if order.finding.work.due)):
        _publish_and_finish(run, plan)
        return None
    base = run.repo.base()
    if run.outcome.effects.reaped:
        run.save()
    record = record.with_usage(run.usage()).but(errors=run.outcome.effects.errors)
    follows = {order.finding.id: first.finding.id for first, *rest in in_groups(due, config) for order in rest}
    branch = run.repo.default_branch
    return Handoff(record=record, base=base, default_branch=branch, orders=due, dollars=plan.dollars, follows=follows)


def replays_for(workspace: Workspace, handoff: Handoff, lane: str) -> "list[Replay]":
    """Find the red cell that each of a job's lanes will try first, whose tools its runner must fetch."""
    from lanes.replay.failed_job import failed_job  # slow to import, and the plan job has no use for it

    findings = (order.finding for order in handoff.orders_for(lane))
    problems = (finding.problem for finding in findings if finding.problem and may_replay(finding, workspace.config))
    failed = (failed_job(_repo_at_base(workspace, handoff), problem, handoff.base) for problem in problems)
    return [job.replays[0] for job in failed if job.replays]


def work_job(workspace: Workspace, handoff: Handoff, lane: str, out: Path) -> dict[str, LaneResult]:
    """Work a lane, and then those that may have its cause."""
    orders = handoff.orders_for(lane)
    # These jobs cannot share a budget, so one whose dollars were not set aside takes an even part.
    part = handoff.dollars / len(handoff.orders)
    dollars = sum(order.grant.dollars if order.grant.is_set_aside else part for order in orders)

    def keep(name: str, result: LaneResult) -> None:
        write_file(out / handoff.file_of(name, RESULT_FILE), result)

    return work_lanes(_repo_at_base(workspace, handoff), [orders], handoff.base, dollars, keep)


def verify_job(
    workspace: Workspace, handoff: Handoff, lane: str, results: Path, out: Path, seal: str
) -> dict[str, SealedVerdict]:
    """Judge a job's results. It always writes the verdicts, to replace any that the work job uploaded as its own."""
    from routines.patrol.judge_result import judge_result  # slow to import, and the plan job has no use for it

    verdicts: dict[str, SealedVerdict] = {}
    accepted: dict[str, LaneResult] = {}
    for order in handoff.orders_for(lane):
        name, verdict = order.finding.id, SealedVerdict()
        try:
            result = read_file(results / handoff.file_of(name, RESULT_FILE), LaneResult)
            if result and (result.patch_base64 or result.fixed_by):
                verdict = judge_result(_repo_at_base(workspace, handoff), order, handoff.base, result, accepted)
                if verdict.receipt and verdict.receipt.verdict != "rejected":
                    accepted[name] = result.but(receipt=verdict.receipt)
        except (DawnpatrolError, ValueError) as error:
            verdict = SealedVerdict(note=f"it could not be verified: {error}")
        verdicts[name] = verdict
        write_file(out / handoff.file_of(name, VERDICT_FILE), verdict.signed(seal, handoff.record.run_id, name))
    return verdicts


def publish_job(run: TriageRun, handoff: Handoff, artifacts: Path, seal: str) -> None:
    """Check what the lanes' jobs left, record it, and publish it."""
    run.resume()
    run.note(Effects(errors=handoff.record.errors))
    repo = _repo_at_base(run.workspace, handoff)
    results = {order.finding.id: read_lane_result(repo, handoff, order, artifacts, seal) for order in handoff.orders}
    run.record_results(handoff.orders, results)
    _read_again_and_finish(run)


def publish_without_plan(run: TriageRun, error: ForgeryError) -> None:
    """End the run and tell people, though no lane's result can be trusted without the plan."""
    run.note(Effects.of_error(error))
    _read_again_and_finish(run)


def _read_again_and_finish(run: TriageRun) -> None:
    # A second plan, which starts nothing, rechecks pause, vetoes, claims and branch heads.
    plan = run.plan(InputFiles(), PlanLimits(0))
    run.begin(plan)
    _publish_and_finish(run, plan)


def _publish_and_finish(run: TriageRun, plan: Plan) -> None:
    try:
        if plan.orders:
            run.publish(plan.orders, run.repo.base(), with_worktrees=False)
        run.cut_lanes_again(with_worktrees=False)
    except DawnpatrolError as error:
        run.note(Effects.of_error(error))
    run.finish_pass()


def _repo_at_base(workspace: Workspace, handoff: Handoff) -> RepoContext:
    repo = workspace.repo_context(handoff.default_branch)
    if repo.hosting:
        repo.hosting.remote.fetch(handoff.base)
    return repo
