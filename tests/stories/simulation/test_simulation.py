"""A slice of the simulation, and proof that it can fail. benchmarks/faults.py is the long run."""

import random
import shutil

import pytest

from tests.stories.simulation import people, routine_acts
from tests.stories.simulation.driver import Story, simulation
from tests.stories.simulation.stories import killed_story, random_story
from tests.stories.simulation.world import Setting
from tests.support.launchers import Forked
from tests.support.project import CHECKOUT

pytestmark = pytest.mark.slow


def assert_held(story):
    assert not story.broken, "\n".join([story.name, *story.log])


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_promises_hold_through_random_faults(seed):
    story = random_story(seed, steps=8, launcher=Forked)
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
    story = killed_story(scene, effect, moment, launcher=Forked)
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


def veto_a_routines_draft(driver, rng):
    driver.run("run bump", lasting=True)
    assert people.close_a_draft(driver.world, rng)
    driver.run("run bump", lasting=True)


def alter_an_approved_patch(driver, rng):
    driver.run("run bump", lasting=True)
    assert routine_acts.alter_a_patch(driver.world, rng)
    (run,) = routine_acts.waiting_runs(driver.world)
    routine_acts.note_approval(driver.world, run)
    driver.world.hub.comment(driver.world.hub.add_issue("Approvals", "").number, "/dawnpatrol approve bump")
    driver.run("deliver", lasting=True)


SETTINGS = {
    veto_a_routines_draft: Setting(drafting=True),
    alter_an_approved_patch: Setting(drafting=True, approval=True),
}


@pytest.mark.parametrize(
    ("play", "file", "guard", "without", "promise"),
    [
        (
            veto_and_lose_the_state,
            "triage/findings/lane_status.py",
            " and marker.closed_by_us:",
            ":",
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
        (veto_a_routines_draft, "routines/draft/decide.py", 'old.state == "closed"', "False", "no veto forgotten"),
        (
            alter_an_approved_patch,
            "routines/draft/stored.py",
            "_read(run, context.local.outbox.patch_of(run), run.patch.digest)",
            "context.local.outbox.patch_of(run).read_bytes()",
            "nothing unapproved is sent",
        ),
    ],
)
def test_a_promise_breaks_without_its_guard(tmp_path, play, file, guard, without, promise):
    def broken_promises():
        story, rng = Story(promise), random.Random(0)
        setting = SETTINGS.get(play, Setting(agent=True, attempts_per_day=1))
        with simulation(story, setting, env={"PYTHONPATH": str(tmp_path)}) as driver:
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
