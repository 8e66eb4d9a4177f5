"""How a lane ends, given what its steps returned."""

import pytest

from lanes.core.step_results import Bisection, LaneReproduction, LaneStatus, Proposal
from lanes.work.lane_result import lane_result, limit_retries
from state.models.receipt import Receipt
from state.models.work import OUT_OF_TIME, Attempt, LaneResult, Work

TIMED_OUT = LaneStatus("deferred", OUT_OF_TIME, ran_out_of_time=True, is_transient_failure=True)
SETUP_FAILED = LaneStatus("deferred", "No compiler.", is_transient_failure=True)
CAPPED = LaneStatus("deferred", "Capped.")


def result_of(status, *verdicts):
    tried = [
        Proposal(
            Attempt(fixer="agent", outcome=verdict, cost=0.25),
            f"patch {number}".encode(),
            Receipt(verdict=verdict, checks=(), base="base", patch_digest="", confined=True, platform=""),
        )
        for number, verdict in enumerate(verdicts)
    ]
    return lane_result("base", LaneReproduction("fails"), Bisection(), tried, status)


def test_the_best_patch_wins_although_time_ran_out_later():
    result = result_of(TIMED_OUT, "rejected", "suspect", "unverified", "suspect")
    assert (result.patch, result.receipt.verdict, result.cost) == (b"patch 2", "unverified", 1)
    assert (result.stop, result.note, result.ran_out_of_time) == ("done", "", False)


@pytest.mark.parametrize(
    ("status", "verdicts", "stop"),
    [(LaneStatus(), (), "done"), (LaneStatus(), ("rejected",), "stalled"), (CAPPED, ("rejected",), "deferred")],
)
def test_a_lane_stalls_once_every_fixer_has_tried_and_failed(status, verdicts, stop):
    result = result_of(status, *verdicts)
    assert (result.stop, result.patch) == (stop, b"")


@pytest.mark.parametrize(
    ("status", "facts", "expected"),
    [
        (TIMED_OUT, {}, ("deferred", OUT_OF_TIME, True)),
        (TIMED_OUT, {"has_fixer": False}, ("done", OUT_OF_TIME, True)),
        (TIMED_OUT, {"had_full_time": True}, ("stalled", "It used up max_lane_duration.", False)),
        (TIMED_OUT, {"earlier_failures": 1}, ("deferred", OUT_OF_TIME, True)),
        (TIMED_OUT, {"earlier_failures": 2}, ("stalled", "Gave up after 3 runs: Time ran out.", False)),
        (SETUP_FAILED, {"had_full_time": True}, ("deferred", "No compiler.", False)),
        (CAPPED, {"earlier_failures": 2}, ("deferred", "Capped.", False)),
    ],
)
def test_a_lane_waits_only_while_a_later_run_could_do_better(status, facts, expected):
    usual = {"earlier_failures": 0, "has_fixer": True, "had_full_time": False}
    result = limit_retries(result_of(status), **usual | facts)
    assert (result.stop, result.note, result.ran_out_of_time) == expected


def test_a_format_1_result_is_read_and_written_as_released():
    stored = {
        "result": {"base": "base", "stop": "deferred", "note": "Time ran out.", "is_setback": True},
        "setbacks": 2,
    }
    work = Work.model_validate(stored)
    assert work.result.is_transient_failure
    assert work.transient_failures == 2
    assert work.model_dump(mode="json", exclude_defaults=True) == stored
    assert LaneResult.model_validate_json(work.result.model_dump_json()) == work.result
