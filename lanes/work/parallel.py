"""Work a run's lanes side by side. Nothing here writes to a branch, to GitHub or to the state."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from gateways import process
from gateways.clock import Deadline
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.step_results import Bisection, LaneStatus
from lanes.core.worktrees import clear_abandoned
from lanes.work.lane_result import lane_result
from lanes.work.reproduce import reproduce_without_a_run, target_of
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

_SHARE_OF_RUN = 0.9
"""Lanes stop short of the run's deadline, so that what they found is published."""


def work_lanes(context: RepoContext, orders: Sequence[LaneOrder], base: str, dollars: float) -> dict[str, LaneResult]:
    """Return each lane's result, by finding id. One lane's failure does not affect the others."""
    clear_abandoned(context)
    budget, shared = SharedBudget(dollars), Deadline(context.repository.git.deadline.remaining * _SHARE_OF_RUN)
    deadlines: list[Deadline] = [shared]

    def work_one(order: LaneOrder) -> LaneResult:
        deadlines.append(deadline := Deadline(min(shared.remaining, context.config.max_lane_duration)))
        target = target_of(context, order.finding)
        if not context.config.has_fixer and (reproduction := reproduce_without_a_run(order.finding, target)):
            return lane_result(base, reproduction, Bisection(), (), LaneStatus())
        from lanes.work.attempt_lane import attempt_lane  # slow to import, and not needed if nothing is run

        return attempt_lane(context, order, target, base, budget, deadline)

    with ThreadPoolExecutor(context.config.parallel_lanes) as pool:
        try:
            return dict(zip((order.finding.id for order in orders), pool.map(work_one, orders), strict=True))
        except BaseException:
            for deadline in deadlines:
                deadline.cancel()
            process.end_all()
            raise
