"""What a routine may spend. The defaults are $2 a run and $10 in 24 hours."""

from datetime import UTC, datetime, timedelta

import pytest

from routines.runner.budget import RoutineGrant, grant_for, spent_by
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

NOW = datetime(2026, 3, 10, 6, tzinfo=UTC)
DAY_AGO = NOW - timedelta(days=1)
WHOLE = RoutineGrant(2)


def run(**changes):
    return RunRecord(**{"run_id": "r", "routine": "digest", "status": "done", "started_at": NOW} | changes)


def grant(*runs, **settings):
    return grant_for(RoutineState(runs=runs), Routine(**{"name": "digest", "agent": "claude"} | settings), NOW)


def held(reason, key):
    return RoutineGrant(refusal=f"Held: {reason} in 24 hours. Wait, or raise `{key}`.")


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([], WHOLE),
        ([run(cost=4), run(cost=5.5)], RoutineGrant(0.5)),
        ([run(cost=10, started_at=DAY_AGO + timedelta(seconds=1))], held("it has spent $10.00", "max_cost_per_day")),
        ([run(cost=10, started_at=DAY_AGO)], WHOLE),
        ([run(cost=10, routine="another")], WHOLE),
        ([run(cost=0.1)] * 100, held("it has spent $10.00", "max_cost_per_day")),
        ([run(status="running", granted=9)], RoutineGrant(1)),
    ],
)
def test_a_run_gets_its_own_cap_or_what_is_left_of_its_routines_day(runs, expected):
    assert grant(*runs) == expected


def test_max_attempts_per_day_holds_a_command_too_and_dollars_do_not():
    command = {"agent": None, "run": "true", "max_attempts_per_day": 3, "max_cost": 0}
    assert grant(run(attempts=2), **command) == RoutineGrant()
    assert grant(run(attempts=2), run(attempts=1), **command) == held("it has had 3 attempts", "max_attempts_per_day")


def test_only_an_agent_that_reported_no_cost_today_stops_at_100_attempts():
    stopped = held("it has had 100 attempts", "max_attempts_per_day")
    assert grant(run(attempts=99)) == WHOLE
    assert grant(run(attempts=100)) == stopped
    assert grant(run(attempts=100), run(cost=0, started_at=DAY_AGO)) == stopped
    assert grant(run(attempts=100), run(cost=0)) == WHOLE
    assert grant(run(attempts=100), max_attempts_per_day=101) == WHOLE
    assert grant(run(attempts=100), agent=None, run="true") == RoutineGrant()


def test_a_max_cost_of_0_holds_an_agent():
    assert grant(max_cost=0) == RoutineGrant(refusal="Held: `max_cost` is 0. Raise it.")


def test_a_task_without_a_file_is_told_how_to_get_the_setting():
    assert "make it a routine in .github/routines/" in grant(run(cost=10), has_file=False).refusal


@pytest.mark.parametrize(
    ("changes", "dollars"),
    [
        ({"status": "timed-out", "attempts": 1, "cost": 0.5}, 0.5),
        ({"status": "timed-out", "attempts": 1}, 2),
        ({"status": "interrupted", "attempts": 1}, 2),
        ({"status": "interrupted"}, 0),
        ({"status": "running"}, 2),
        ({"status": "done", "attempts": 1}, 0),
    ],
)
def test_an_agent_that_is_cut_short_counts_as_having_spent_its_grant(changes, dollars):
    assert spent_by(run(granted=2, **changes)) == dollars
