"""Runs commands in one world, step by step, and stops at the first broken promise."""

import random
import shutil
import tempfile
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta

from tests.stories.simulation import full_disk, people, routine_acts
from tests.stories.simulation.commands import Command
from tests.stories.simulation.convergence import check_settled
from tests.stories.simulation.faults import Weather
from tests.stories.simulation.promises import QUIET, Promises
from tests.stories.simulation.world import STATE_REF, World
from tests.support.launchers import Spawned

_MOST_CALM_MORNINGS = 8


@dataclass
class Story:
    name: str
    struck: Counter = field(default_factory=Counter)
    reached: Counter = field(default_factory=Counter)
    broken: list[tuple[str, str]] = field(default_factory=list)
    steps: int = 0
    log: list[str] = field(default_factory=list)


class _BrokenPromiseError(Exception):
    pass


@contextmanager
def simulation(story, setting, launcher=Spawned, env=None):
    folder, promises = tempfile.mkdtemp(prefix="dawnpatrol-faults-"), Promises()
    world = promises.world = World(folder, setting, promises.witness)
    world.env |= env or {}
    story.struck, story.reached, story.broken = world.struck, world.reached, promises.broken
    try:
        with world.hub:
            yield Driver(story, world, promises, launcher)
    except _BrokenPromiseError:
        pass
    except Exception:  # noqa: BLE001  (one world's crash must not lose a long run)
        promises.expect(False, "the simulation itself works", traceback.format_exc())
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # A killed command's git may still be writing.


class Driver:
    def __init__(self, story, world, promises, launcher):
        self.story, self.world, self.promises, self._launcher = story, world, promises, launcher

    def calm(self, **changes):
        return Weather(self.world, random.Random(0), **changes)

    def run(self, verb, *weathers, lasting=False, disk=None):
        """One command for each weather, all at once. `disk` is the chance that decides how full theirs is."""
        world = self.world
        self.story.steps += 1
        commands = []
        for weather in weathers or [self.calm()]:
            number = next(world.order)
            clone = world.clone("laptop" if lasting else f"runner-{number}", shallow=not lasting)
            commands.append(Command(number, verb, weather, clone))
        for command in commands:
            # A limit on the size of files would leave half-written bytecode in the checkout.
            env = world.environment_of(command) | ({"PYTHONDONTWRITEBYTECODE": "1"} if disk else {})
            start = [*verb.split(), "--json"], command.folder, env
            wrapper = disk and full_disk.wrapper(command.folder, disk)
            command.process = Spawned(*start, wrapper=wrapper) if wrapper else self._launcher(*start)
        for command in commands:
            command.code, command.stdout, command.stderr = command.process.finish()
            world.struck["full disk"] += bool(disk) and full_disk.has_struck(command)
            world.reached[f"{verb.split()[0]}: {command.status}"] += 1
            self._log(command)
        met = [command for command in commands if command.crossings or command.status == "locked"]
        world.struck["racing runs"] += len(met) > 1
        self.promises.after(commands)
        self._stop_if_broken()
        world.hub.advance(timedelta(minutes=10))
        return commands[0]

    def settle(self):
        """The faults stop."""
        world = self.world
        if world.damage:
            people.restore_the_state(world, None)
        if world.is_ci_silent:
            world.run_ci()
        for _ in range(_MOST_CALM_MORNINGS):
            world.next_morning()
            morning = self.run("triage")
            if morning.status in QUIET and all(effect.target == STATE_REF for effect in morning.effects):
                break
        else:
            self.promises.expect(False, "it converges", f"the last of many calm mornings was {morning.status}")
            self._stop_if_broken()
        if world.setting.routine or world.setting.drafting:
            self._tick_and_approve()
            if world.setting.drafting or not all(self.promises.delivered[item] for item in world.items):
                world.next_morning()  # A schedule whose state was lost starts with the next fire.
                self._tick_and_approve()
        check_settled(world, self.promises, morning)
        self._stop_if_broken()

    def _tick_and_approve(self):
        self.run("tick", lasting=True)
        waiting = routine_acts.waiting_runs(self.world)
        # Each digest has items of its own, and a patch replaces all earlier ones.
        patches = [run for run in waiting if run["routine"] == "bump"]
        for run in (run for run in waiting if run not in patches[:-1]):
            routine_acts.answer_in_a_terminal(self, run)
        if waiting:
            self.run("deliver", lasting=True)

    def _stop_if_broken(self):
        if self.promises.broken:
            raise _BrokenPromiseError

    def _log(self, command):
        where = f"{self.world.hub.now:%a %H:%M} in {command.folder.parent.name}"
        lines = [f"step {self.story.steps}: {command.verb} {where}: {command.status}", *command.weather.deeds]
        for crossing in command.crossings:
            if crossing.is_effect or crossing.failed:
                fate = ("reply lost" if crossing.failed else "done") if crossing.happened else "refused"
                lines.append(f"{crossing.kind} {crossing.target[:70]}: {fate}")
        for finding in command.report.get("findings", []):
            if finding["lane"] or finding["class"] != "none":
                lines.append(f"{finding['id']} {finding['state']}, {finding['title'][:40]}: {finding['why']}")
        self.story.log.append("\n    ".join([*lines, *command.stderr.splitlines()]))
