"""What a lane may spend. The defaults are 5 attempts and $2 a lane, and 15 attempts and $10 a day."""

import pytest

from state.models.work import LaneGrant, Spend, Work
from tests.triage.plan.builders import AGENT, CLAUDE, DAY, FIXER, HOUR, NOW, SECOND, red, spend
from triage.plan.budget import Budget

MIDNIGHT = NOW.replace(hour=0, minute=0, second=0)
WHOLE = LaneGrant(attempts=5, dollars=2)


def budget(*spending, config=AGENT, dollars=5):
    return Budget(spending, config, NOW, "run", dollars, NOW + HOUR)


def used_up(cap, is_final=False):
    return LaneGrant(refusal=f"{cap} is used up", is_final=is_final)


@pytest.mark.parametrize(
    ("earlier", "grant"),
    [
        (spend("f1", attempts=2, dollars=0.5), LaneGrant(attempts=3, dollars=1.5)),
        (spend("f1", attempts=5), used_up("max_attempts_per_lane", is_final=True)),
        (spend("f1", dollars=1.9995), used_up("max_cost_per_lane", is_final=True)),
        (spend("f1", dollars=2, at=NOW - 9 * DAY), used_up("max_cost_per_lane", is_final=True)),
        (spend("other", attempts=5, dollars=2), WHOLE),
    ],
)
def test_a_lanes_caps_hold_across_runs_and_days(earlier, grant):
    assert budget(earlier).offer(red()) == grant


@pytest.mark.parametrize("finding", [red(work=Work(round=1)), red(episode=2)])
def test_a_new_round_or_episode_has_the_lanes_caps_afresh(finding):
    assert budget(spend("f1", attempts=5, dollars=2)).offer(finding) == WHOLE


@pytest.mark.parametrize(
    ("earlier", "grant"),
    [
        (spend(attempts=14, dollars=9.5), LaneGrant(attempts=1, dollars=0.5)),
        (spend(attempts=15), used_up("max_attempts_per_day")),
        (spend(dollars=10), used_up("max_cost_per_day")),
        (spend(dollars=12), used_up("max_cost_per_day")),
        (spend(dollars=10, at=MIDNIGHT), used_up("max_cost_per_day")),
        (spend(attempts=15, dollars=10, at=MIDNIGHT - SECOND), WHOLE),
        (spend(at_most=10, settled=False), used_up("max_cost_per_day")),
        (spend(at_most=10, settled=False, until=NOW + HOUR), used_up("max_cost_per_day")),
        (spend(at_most=10), WHOLE),
    ],
)
def test_the_days_caps_count_the_utc_day_and_all_that_an_unsettled_run_was_allowed(earlier, grant):
    assert budget(earlier).offer(red()) == grant


def test_the_run_may_spend_the_smaller_of_max_cost_and_what_is_left_of_the_day():
    assert (budget().total_dollars, budget(spend(dollars=4), spend(dollars=3)).total_dollars) == (5, 3)
    assert budget(dollars=0.25).offer(red()) == LaneGrant(attempts=5, dollars=0.25)
    assert budget(dollars=0).offer(red()) == used_up("--max-cost")


def test_another_runs_reservation_holds_the_finding_until_its_deadline_and_then_counts_as_one_attempt():
    held = spend("f1", attempts=5, settled=False, until=NOW + SECOND)
    assert budget(held).offer(red()) == LaneGrant(refusal="another run has reserved this finding")
    assert budget(held).offer(red("f2")) == WHOLE
    assert budget(held.but(until=NOW)).offer(red()) == LaneGrant(attempts=4, dollars=2)
    assert budget(held.but(settled=True, attempts=0)).offer(red()) == WHOLE


def test_without_an_agent_nothing_is_granted_refused_or_reserved():
    shared = budget(spend(attempts=15), config=FIXER)
    grant = shared.offer(red())
    assert (grant, shared.reserve(red(), grant), len(shared.spending)) == (LaneGrant(), None, 1)


def test_a_reservation_is_recorded():
    shared, finding = budget(spend(), config=CLAUDE), red(episode=2, work=Work(round=3))
    assert shared.reserve(finding, shared.offer(finding)) == "run/1"
    assert shared.spending[1] == Spend(
        id="run/1", finding="f1", round="2.3", at=NOW, until=NOW + HOUR, attempts=5, dollars=2, at_most=2
    )


@pytest.mark.parametrize(
    ("config", "second"),
    [(CLAUDE, LaneGrant(attempts=2, dollars=1, is_set_aside=True)), (AGENT, LaneGrant(attempts=2, dollars=2))],
)
def test_a_reservation_takes_attempts_from_the_next_lane_and_dollars_only_for_claude(config, second):
    shared = budget(spend(attempts=8), config=config, dollars=3)
    shared.reserve(red(), shared.offer(red()))
    assert shared.offer(red("f2")) == second


def test_spending_is_forgotten_after_45_days():
    kept = spend(at=NOW - 45 * DAY + SECOND)
    assert budget(spend(at=NOW - 45 * DAY), kept).spending == [kept]
