"""A nightly run that is red beside green pushes."""

from datetime import timedelta
from itertools import count

import pytest

from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log
from triage.plan.handover import has_lasted

GREEN, RED = Job("success", pytest_log()), Job("failure", pytest_log(SLUG))
COMMITS = count(1)


def run(morning, event, job):
    morning.hub.advance(timedelta(hours=8))
    morning.hub.add_run("CI", {"test": job}, event=event, sha=f"{next(COMMITS):040}")


@pytest.mark.parametrize("push", [GREEN, Job("failure", pytest_log(PORT, passed=4))], ids=["green", "otherwise red"])
def test_three_red_nights_have_lasted_and_only_a_green_night_ends_them(morning, push):
    for pushed in (GREEN, GREEN, push):
        run(morning, "push", pushed)
        run(morning, "schedule", RED)
        live = morning()
    (finding,) = (each for each in live if SLUG in each.problem.tests)
    assert (has_lasted(finding), finding.flaky, finding.problem.only_event) == (True, "", "schedule")
    assert not any(past.was_one_off for past in morning.stored.ledger.ci_history.failures if SLUG in past.tests)
    run(morning, "push", GREEN)
    assert has_lasted(*morning())
    run(morning, "schedule", GREEN)
    assert morning() == []


@pytest.mark.parametrize(("tests_at_night", "states"), [(4, ["passed"]), (30, ["inbox"])])
def test_a_green_push_ends_one_red_night_unless_it_ran_fewer_tests(morning, tests_at_night, states):
    run(morning, "schedule", Job("failure", pytest_log(SLUG, passed=tests_at_night - 1)))
    morning()
    run(morning, "push", GREEN)
    morning()
    assert morning.states == states


def test_a_first_morning_sees_a_red_night_behind_a_green_push(morning):
    morning.hub.add_run("CI", {"test": GREEN, "slow": RED}, event="schedule")
    run(morning, "push", GREEN)
    assert [finding.problem.red[0].job for finding in morning()] == ["slow"]


def test_a_failure_of_nights_alone_last_passed_on_a_night(morning):
    morning.hub.add_run("CI", {"test": GREEN}, event="schedule", sha="a" * 40)
    for _ in range(2):
        run(morning, "push", GREEN)
        run(morning, "schedule", RED)
        (finding,) = morning()
    assert finding.problem.last_green == "a" * 40
