"""A slice of the simulation, and proof that it can fail. benchmarks/faults.py is the long run."""

import random
import shutil

import pytest

from tests.stories.simulation import people
from tests.stories.simulation.driver import Story, simulation
from tests.stories.simulation.stories import killed_story, random_story
from tests.stories.simulation.world import Setting
from tests.support.project import CHECKOUT

pytestmark = pytest.mark.slow


def assert_held(story):
    assert not story.broken, "\n".join([story.name, *story.log])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_promises_hold_through_random_faults(seed):
    story = random_story(seed, steps=8)
    assert_held(story)
    assert story.struck.total() >= 10


@pytest.mark.parametrize(
    ("scene", "effect", "moment", "struck"),
    [
        ("opening", 1, "after", "agent call"),
        ("opening", 3, "after", "push"),
        ("reaping", 1, "after", "API write"),
        ("delivering", 3, "after", "webhook"),
    ],
)
def test_promises_hold_through_a_kill(scene, effect, moment, struck):
    story = killed_story(scene, effect, moment)
    assert_held(story)
    assert story.struck[f"kill {moment}: {struck}"] == 1


def veto_and_lose_the_state(driver, rng):
    driver.run("triage")
    assert people.close_a_draft(driver.world, rng)
    assert people.delete_the_state(driver.world, rng)
    driver.run("triage")


def meet_an_outage(driver, rng):
    driver.run("triage", driver.calm(outage="/actions/"))


def use_up_the_day(driver, rng):
    driver.run("triage")
    people.break_a_part(driver.world, rng)
    driver.run("triage")


@pytest.mark.parametrize(
    ("play", "file", "guard", "without", "promise"),
    [
        (
            veto_and_lose_the_state,
            "triage/findings/lane_status.py",
            "(marker.closed_by_us or",
            "(True or",
            "no veto forgotten",
        ),
        (meet_an_outage, "triage/evidence.py", "status=read.status", 'status="ok"', "no outage called quiet"),
        (
            use_up_the_day,
            "triage/plan/daily_budget.py",
            "sum(spend.attempts for spend in today)",
            "0",
            "no budget exceeded",
        ),
    ],
)
def test_a_promise_breaks_without_its_guard(tmp_path, play, file, guard, without, promise):
    def broken_promises():
        story, rng = Story(promise), random.Random(0)
        with simulation(story, Setting(agent=True, attempts_per_day=1), env={"PYTHONPATH": str(tmp_path)}) as driver:
            people.break_a_part(driver.world, rng)
            play(driver, rng)
        return {name for name, _ in story.broken}

    for package in ("dawnpatrol", "routines", "lanes", "triage", "state", "gateways"):
        shutil.copytree(CHECKOUT / package, tmp_path / package)
    assert broken_promises() == set()
    source = (tmp_path / file).read_text()
    assert source.count(guard) == 1
    (tmp_path / file).write_text(source.replace(guard, without))
    assert broken_promises() == {promise}
