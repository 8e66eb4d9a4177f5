"""Work groups of lanes side by side, and a group's lanes in turn. Nothing here writes to a branch or the state."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from gateways import process
from gateways.clock import Deadline
from gateways.message import Message
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.step_results import Bisection, LaneStatus
from lanes.core.worktrees import clear_abandoned
from lanes.work.lane_result import lane_result
from lanes.work.reproduce import may_replay, reproduce_without_a_run, target_of
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

_SHARE_OF_RUN = 0.9
"""Lanes stop short of the run's deadline, so that what they found is published."""


def work_lanes(
    context: RepoContext,
    groups: Sequence[Sequence[LaneOrder]],
    base: str,
    dollars: float,
    keep: Callable[[str, LaneResult], object] = lambda name, result: None,
) -> dict[str, LaneResult]:
    """Return each lane's result by finding id, and pass it to `keep` at once. One's failure does not stop the rest."""
    clear_abandoned(context)
    budget, shared = SharedBudget(dollars), Deadline(context.repository.git.deadline.remaining * _SHARE_OF_RUN)
    deadlines: list[Deadline] = [shared]

    def work_group(group: Sequence[LaneOrder]) -> dict[str, LaneResult]:
        results: dict[str, LaneResult] = {}
        for order in group:
            results[order.finding.id] = result = work_one(order, results)
            keep(order.finding.id, result)
        return results

    def work_one(order: LaneOrder, earlier: Mapping[str, LaneResult]) -> LaneResult:
        for peer in order.peers:
            if peer.id in earlier and order.finding.id in earlier[peer.id].speaks_for:
                # If they are not joined after all, as when that patch is refused, a later run works this lane.
                return LaneResult(base=base, stop="deferred", note=Message(f"It has the cause of finding {peer.id}."))
        deadlines.append(deadline := Deadline(min(shared.remaining, context.config.max_lane_duration)))
        if order.finding.work.flaky_test:
            from lanes.flaky.lane import work_flaky_lane  # slow to import, and needed once a week at most

            return work_flaky_lane(context, order, base, budget, deadline)
        target = target_of(context, order.finding)
        may_run = context.config.has_fixer or may_replay(order.finding, context.config)
        if not may_run and (reproduction := reproduce_without_a_run(order.finding, target)):
            return lane_result(base, reproduction, Bisection(), (), LaneStatus())
        from lanes.work.attempt_lane import attempt_lane  # slow to import, and not needed if nothing is run

        return attempt_lane(context, order, target, base, budget, deadline, earlier)

    with ThreadPoolExecutor(context.config.parallel_lanes) as pool:
        try:
            return {name: result for results in pool.map(work_group, groups) for name, result in results.items()}
        except BaseException:
            for deadline in deadlines:
                deadline.cancel()
            process.end_all()
            raise
