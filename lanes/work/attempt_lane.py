"""Work one lane: reproduce the failure, bisect it, and try the fixers."""

import time
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.message import edit_keeping_positions, quoting
from lanes.checkout import CheckoutFactory, SetupError
from lanes.core.commits import fetch_our_commit, read_our_commit
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.cut_again import is_after_cutting_again
from lanes.core.step_results import Bisection, LaneProgress, LaneReproduction, LaneStatus
from lanes.fixers import try_fixers
from lanes.fixers.task import FixTask
from lanes.verifier import Verifier
from lanes.work.find_culprit import find_culprit
from lanes.work.lane_result import lane_result, limit_retries
from lanes.work.reproduce import involved_files, reproduce, target_for_patches
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget
from state.models.work import OUT_OF_TIME, Attempt, LaneResult
from triage.plan.planner import LaneOrder


def attempt_lane(
    context: RepoContext, order: LaneOrder, target: VerifyTarget, base: str, budget: SharedBudget, deadline: Deadline
) -> LaneResult:
    """Run the steps in order. An error defers the lane, and keeps what the earlier steps found and paid."""
    began, finding, config = time.monotonic(), order.finding, context.config
    had_full_time = deadline.remaining >= config.max_lane_duration - 1
    checkouts = CheckoutFactory.for_lanes(context.repository, config, deadline)
    verifier = Verifier(checkouts, base, target)
    reproduction, bisection, progress = LaneReproduction(), Bisection(), LaneProgress()
    try:
        reproduction = reproduce(config, finding, target, verifier)
        if reproduction.reproduced == "cannot-run":
            progress.status = LaneStatus("deferred", "The check could not be run.", is_transient_failure=True)
        if finding.problem and reproduction.reproduced == "fails":
            bisection = find_culprit(context, checkouts, finding.problem, target)
        if (patch_target := target_for_patches(target, reproduction)) != target:
            verifier = Verifier(checkouts, base, patch_target)
        culprit, draft = bisection.culprit, _draft_patch(context, finding)
        task = FixTask(context, verifier, budget, order, target, reproduction, culprit, draft, progress)
        if not (is_after_cutting_again(finding.work.revision) and _draft_still_holds(task)):
            try_fixers(task)
    except (DawnpatrolError, OSError) as error:
        progress.status = _deferred_by(error, progress.status, finding)
    result = lane_result(base, reproduction, bisection, progress.tried, progress.status)
    result = limit_retries(
        result, finding.work.transient_failures, has_fixer=config.has_fixer, had_full_time=had_full_time
    )
    if result.stop == "stalled":
        patches = (each.patch for each in progress.tried)
        result = result.but(files=involved_files(context.repository.git, base, finding, patches))
    return result.but(seconds=round(time.monotonic() - began, 1))


def _draft_still_holds(task: FixTask) -> bool:
    """Verify the draft's own patch on the new base, which costs nothing."""
    task.attempt_began = time.monotonic()
    attempt = Attempt(fixer="the same patch on the rewritten branch", outcome="no-change")
    return task.submit(attempt, task.draft_patch).attempt.outcome in ("proven", "unverified", "suspect")


def _deferred_by(error: Exception, status: LaneStatus, finding: Finding) -> LaneStatus:
    status = replace(status, stop="deferred", is_transient_failure=True, ran_out_of_time=False)
    if isinstance(error, OutOfTimeError):
        return replace(status, note=OUT_OF_TIME, ran_out_of_time=True)
    if isinstance(error, SetupError):
        return replace(status, note=edit_keeping_positions(error.message, one_line, 400))
    return replace(status, note="The lane could not be worked.", error=quoting(f"Finding {finding.id}", str(error)))


def _draft_patch(context: RepoContext, finding: Finding) -> bytes:
    lane, git, hosting = finding.lane, context.repository.git, context.hosting
    if not (finding.work.revision and lane and lane.has_patch and lane.head):
        return b""
    ours = fetch_our_commit(hosting, lane.head) if hosting else read_our_commit(git, lane.head)
    if ours is None:
        return b""
    if hosting:
        hosting.remote.fetch(ours.base)
    return git.diff(ours.base, ours.id)
