"""What is played in a world: random weeks from a seed, or reference mornings with one chosen kill."""

import random
from datetime import timedelta

from tests.stories.simulation import people, routine_acts
from tests.stories.simulation.ci_changes import CI_CHANGES
from tests.stories.simulation.driver import Story, simulation
from tests.stories.simulation.faults import some_weather
from tests.stories.simulation.world import PARTS, Setting

STEPS = 24
SCENES = ("opening", "reaping", "delivering", "drafting")


def random_story(seed, steps=STEPS, **options):
    rng, story = random.Random(seed), Story(f"seed {seed}")
    setting = Setting(
        agent=rng.random() < 0.35,
        routine=rng.random() < 0.3,
        short_pages=rng.random() < 0.5,
        attempts_per_day=rng.choice([1, 2, 3, 5]),
        dollars_per_day=rng.choice([0.5, 0.75, 10]),
        hanging=rng.choice([None, None, None, *PARTS]),
        drafting=rng.random() < 0.4,
        approval=rng.random() < 0.5,
    )
    with simulation(story, setting, **options) as driver:
        for _ in range(rng.randrange(6, 14) if setting.short_pages else 1):
            people.file_an_issue(driver.world, rng)
        people.break_a_part(driver.world, rng)
        for step in range(steps):
            # Each step has chance of its own, so that a race's outcome changes as little as possible of what follows.
            _random_step(driver, random.Random(f"{seed}/{step}"))
        driver.settle()
    return story


def _random_step(driver, rng):
    world = driver.world
    if rng.random() < 0.4 or world.hub.now.hour > 18:
        world.next_morning(rng.choice([1, 1, 1, 3, 8]))
    _let_people_act(world, rng, driver.story.log)
    verb, lasting = "triage", rng.random() < 0.3
    if (world.setting.routine or world.setting.drafting) and rng.random() < 0.45:
        verb, lasting = rng.choice(["tick", "tick", "tick", "deliver"]), True
        _prepare_routines(driver, rng)
        world.hub.advance(timedelta(hours=1))
    chance = rng.random()
    if chance < 0.04:
        driver.run(verb, lasting=lasting, disk=rng)
    else:
        driver.run(verb, *(some_weather(world, rng) for _ in range(3 if chance < 0.14 else 1)), lasting=lasting)


def _prepare_routines(driver, rng):
    world = driver.world
    if world.setting.routine:
        people.add_to_the_feed(world, rng)
    if world.setting.drafting and rng.random() < 0.6:
        routine_acts.want_a_version(world, rng)
    if not (waiting := routine_acts.waiting_runs(world)):
        return
    if rng.random() < 0.6:
        run = rng.choice(waiting[-2:])
        # The items of a rejected digest would never be delivered.
        rejects = run["routine"] == "bump" and rng.random() < 0.3
        routine_acts.answer_in_a_terminal(driver, run, some_weather(world, rng), rejects=rejects)
    if act := people.meddle(world, rng, routine_acts.ABOUT_APPROVALS):
        driver.story.log.append(act)


def _let_people_act(world, rng, log):
    if world.damage and rng.random() < 0.7:
        log.append(people.meddle(world, rng, {people.restore_the_state: 2, people.delete_the_state: 1}))
    if rng.random() < 0.45:
        (act,) = rng.choices(list(people.DAILY_LIFE), list(people.DAILY_LIFE.values()))
        if act(world, rng):
            log.append(f"{act.__name__}; red: {sorted(world.red)}")
    if rng.random() < 0.5:
        world.finish_ci()
    if rng.random() < 0.25 and (change := people.meddle(world, rng, CI_CHANGES)):
        log.append(f"{change}; red: {sorted(world.red)}")
    for _ in range(rng.choice([0, 1, 1, 2])):
        if ownership := people.meddle(world, rng, people.MEDDLING | {people.merge_a_draft: 2}):
            log.append(f"{ownership}; red: {sorted(world.red)}; vetoed: {sorted(world.vetoes)}")


def killed_story(scene, effect, moment, **options):
    """Nothing is struck if the scene has fewer effects than that."""
    rng, story = random.Random(0), Story(f"{scene}, killed {moment} effect {effect}")
    drafting = scene == "drafting"
    setting = Setting(agent=scene == "opening", routine=scene == "delivering", drafting=drafting, approval=drafting)
    with simulation(story, setting, **options) as driver:
        world, verb = driver.world, "tick" if scene == "delivering" or drafting else "triage"
        if drafting:
            driver.run("tick", lasting=True)
            routine_acts.answer_in_a_terminal(driver, *routine_acts.waiting_runs(world))
        elif scene == "delivering":
            driver.run("tick", lasting=True)
            people.add_to_the_feed(world, rng)
        else:
            people.break_a_part(world, rng)
        if scene == "reaping":
            driver.run("triage")
            people.mend_a_part(world, rng)
        world.next_morning()
        driver.run(verb, driver.calm(kill_at=(effect, moment)), lasting=verb == "tick")
        driver.settle()
    return story
