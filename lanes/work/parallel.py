"""Work a run's lanes side by side. Nothing here writes to a branch, to GitHub or to the state."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from gateways import process
from gateways.clock import Deadline
from lanes.core.context import RepoContext
from lanes.core.scratch import clear_abandoned
from lanes.core.shared_budget import SharedBudget
from lanes.work.reproduce import result_without_a_run, target_of
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

_SHARE_OF_RUN = 0.9
"""Lanes stop short of the run's deadline, so that what they found is published."""


def work_lanes(site: RepoContext, orders: Sequence[LaneOrder], base: str, dollars: float) -> dict[str, LaneResult]:
    """By finding id. One lane's failure is in its own result, and leaves the others whole."""
    clear_abandoned(site)
    purse, shared = SharedBudget(dollars), Deadline(site.repository.git.deadline.remaining * _SHARE_OF_RUN)
    deadlines: list[Deadline] = [shared]

    def one(order: LaneOrder) -> LaneResult:
        deadlines.append(deadline := Deadline(min(shared.remaining, site.config.max_lane_duration)))
        return _work_lane(site, order, base, purse, deadline)

    with ThreadPoolExecutor(site.config.parallel_lanes) as pool:
        try:
            return dict(zip((order.finding.id for order in orders), pool.map(one, orders), strict=True))
        except BaseException:
            for deadline in deadlines:
                deadline.reset(0)
            process.end_all()
            raise


def _work_lane(site: RepoContext, order: LaneOrder, base: str, purse: SharedBudget, deadline: Deadline) -> LaneResult:
    target = target_of(site, order.finding)
    if not site.config.has_fixer and (result := result_without_a_run(order.finding, target, base)):
        return result
    from lanes.work.attempt import attempt_lane  # slow to import, and a lane that runs nothing has no use for it

    return attempt_lane(site, order, target, base, purse, deadline)
