"""Each change to CI, on its own: the promises hold, and they break if the command is misled."""

import random

import pytest

from tests.stories.simulation import ci_changes, people
from tests.stories.simulation.driver import Story, simulation
from tests.stories.simulation.world import Setting
from tests.support.fake_github import Job
from tests.support.launchers import Forked
from tests.support.logs import pytest_log

pytestmark = pytest.mark.slow


def rename_a_vetoed_test(driver, rng):
    assert people.close_a_draft(driver.world, rng)
    assert ci_changes.rename_a_test(driver.world, rng)
    driver.run("triage")


def rename_the_workflow(driver, rng):
    ci_changes.rename_the_workflow(driver.world, rng)
    driver.run("triage")
    driver.world.finish_ci()
    driver.run("triage")


def skip_the_test_steps(driver, rng):
    assert ci_changes.skip_the_test_steps(driver.world, rng)
    driver.run("triage")


def answer_with_empty_lists(driver, rng):
    driver.world.run_ci()
    assert driver.run("triage", driver.calm(empty_lists=1)).was_told_nothing


def time_out(driver, rng):
    driver.world.commit("main", {"beta.txt": "broken\n"})
    driver.world.run_ci()
    driver.run("triage")


def played(play):
    """Alpha is red and has its draft when the play begins."""
    story = Story(play.__name__)
    with simulation(story, Setting(hanging="beta"), Forked) as driver:
        driver.world.commit("main", {"alpha.txt": "broken\n"})
        driver.world.run_ci()
        driver.run("triage")
        play(driver, random.Random(0))
    return story


@pytest.mark.parametrize(
    "play", [rename_a_vetoed_test, rename_the_workflow, skip_the_test_steps, answer_with_empty_lists, time_out]
)
def test_promises_hold(play):
    story = played(play)
    assert not story.broken, "\n".join(story.log)


def test_a_failure_that_ends_while_ci_says_nothing_breaks_a_promise(monkeypatch):
    monkeypatch.setattr("tests.stories.simulation.world._SKIPPED", Job("success", pytest_log()))
    assert "absence resolves nothing" in dict(played(skip_the_test_steps).broken)


def test_a_time_out_that_goes_unseen_breaks_a_promise(monkeypatch):
    monkeypatch.setattr(Job, "timed_out", lambda log: Job("skipped"))
    assert "beta" in dict(played(time_out).broken)["no outage called quiet"]
