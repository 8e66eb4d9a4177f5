"""Build a lane's result from what its steps returned, and decide how the lane ends."""

from collections.abc import Sequence
from dataclasses import asdict

from gateways.message import quoting
from lanes.core.step_results import Bisection, LaneReproduction, LaneStatus, Proposal
from state.models.work import LaneResult

_BEST_FIRST = ("proven", "unverified", "suspect")
_MOST_TRANSIENT_FAILURES = 3


def lane_result(
    base: str, reproduction: LaneReproduction, bisection: Bisection, tried: Sequence[Proposal], status: LaneStatus
) -> LaneResult:
    """Join the steps' values. The best usable patch makes the lane done, whatever stopped it later."""
    result = LaneResult(
        base=base,
        reproduced=reproduction.reproduced,
        reproduction=reproduction.detail,
        command=reproduction.command,
        culprit=bisection.culprit,
        bisection=bisection.detail,
        cause=bisection.cause,
        attempts=tuple(each.attempt for each in tried),
        **asdict(status),
    )
    if best := best_proposal(tried):
        result = result.with_patch(best.patch, best.receipt).but(summary=best.summary, origin=best.origin)
        return result.but(stop="done", note="", ran_out_of_time=False)
    if tried and result.stop == "done":
        return _stalled(result, result.note or "No fixer made a patch that holds.")
    return result


def best_proposal(tried: Sequence[Proposal]) -> Proposal | None:
    usable = (each for each in tried if each.attempt.outcome in _BEST_FIRST)
    return min(usable, key=lambda each: _BEST_FIRST.index(each.attempt.outcome), default=None)


def limit_retries(result: LaneResult, earlier_failures: int, *, has_fixer: bool, had_full_time: bool) -> LaneResult:
    """End a deferred lane that a later run could not take any further."""
    if result.stop != "deferred":
        return result
    if result.is_transient_failure and not has_fixer:
        return result.but(stop="done")
    if result.ran_out_of_time and had_full_time:
        return _stalled(result, "It used up max_lane_duration.")
    if result.is_transient_failure and earlier_failures + 1 >= _MOST_TRANSIENT_FAILURES:
        return _stalled(result, quoting(f"Gave up after {_MOST_TRANSIENT_FAILURES} runs", result.note))
    return result


def _stalled(result: LaneResult, note: str) -> LaneResult:
    return result.but(stop="stalled", note=note, ran_out_of_time=False)
