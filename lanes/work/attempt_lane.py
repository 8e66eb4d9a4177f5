"""Work one lane: reproduce the failure, bisect it, look for a cause that it shares, and try the fixers."""

import time
from collections.abc import Mapping
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, OutOfTimeError
from gateways.message import edit_keeping_positions, quoting
from lanes.checkout import SetupError
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.cut_again import is_after_cutting_again
from lanes.core.step_results import Bisection, LaneProgress, LaneReproduction, LaneStatus
from lanes.fixers import try_fixers
from lanes.fixers.task import FixTask
from lanes.work.choose_check import choose_check
from lanes.work.existing_fixes import lane_patch
from lanes.work.find_cause import find_cause
from lanes.work.lane_result import lane_result, limit_retries
from lanes.work.reproduce import involved_files
from lanes.work.shared_cause import SharedCause, find_shared_cause
from state.markup import one_line
from state.models.finding import Finding
from state.models.receipt import VerifyTarget
from state.models.work import OUT_OF_TIME, Attempt, LaneResult
from triage.plan.fixable import has_fixer
from triage.plan.planner import LaneOrder


def attempt_lane(
    context: RepoContext,
    order: LaneOrder,
    target: VerifyTarget,
    base: str,
    budget: SharedBudget,
    deadline: Deadline,
    earlier: Mapping[str, LaneResult] | None = None,
) -> LaneResult:
    """Run the steps in order. An error defers the lane, and keeps what the earlier steps found and paid.

    `earlier` has the results of the lanes that were worked before this one, in its group.
    """
    began, finding, config = time.monotonic(), order.finding, context.config
    had_full_time = deadline.seconds >= config.max_lane_duration
    reproduction, bisection, progress = LaneReproduction(), Bisection(), LaneProgress()
    shared = SharedCause()
    try:
        with choose_check(context, finding, target, base, deadline) as chosen:
            target, verifier, reproduction = chosen.target, chosen.verifier, chosen.reproduction
            target = target.but(hash_seed=reproduction.hash_seed)
            if reproduction.reproduced == "cannot-run":
                progress.status = LaneStatus("deferred", "The check could not be run.", is_transient_failure=True)
            if finding.problem and reproduction.reproduced == "fails":
                bisection = find_cause(context, verifier, finding.problem, target)
            culprit, draft = bisection.culprit, _draft_patch(context, finding)
            task = FixTask(context, verifier, budget, order, target, reproduction, culprit, draft, progress)
            task.cause = bisection.cause
            is_settled = is_after_cutting_again(finding.work.revision) and _draft_still_holds(task)
            if reproduction.reproduced == "fails":
                shared = find_shared_cause(task, earlier or {})
            if shared.is_left_to_others:
                progress.status = LaneStatus("deferred", shared.note)
            elif not is_settled and reproduction.reproduced != "differs":
                try_fixers(shared.told_to(task))
                shared = shared.with_peers_fixed(task)
    except (DawnpatrolError, OSError) as error:
        progress.status = _deferred_by(error, progress.status, finding)
    result = lane_result(base, reproduction, bisection, progress.tried, progress.status)
    result = shared.added_to(result)
    result = limit_retries(
        result, finding.work.transient_failures, has_fixer=has_fixer(finding, config), had_full_time=had_full_time
    )
    if result.stop == "stalled":
        patches = (each.patch for each in progress.tried)
        result = result.but(files=involved_files(context.repository.git, base, finding, patches))
    return result.but(was_replayed=target.job is not None, seconds=round(time.monotonic() - began, 1))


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
    lane = finding.lane
    return lane_patch(context, lane.head) if finding.work.revision and lane and lane.has_patch and lane.head else b""
