"""One run of the real command, and the ways to start it."""

import json
import multiprocessing
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.project import COMMAND

LONGEST_SECONDS = 400


@dataclass
class Crossing:
    """One thing that a command asked of the world."""

    kind: str  # read, write, fetch, push, webhook or agent
    target: str
    details: dict = field(default_factory=dict)
    happened: bool = False
    failed: bool = False  # As the command saw it.

    @property
    def is_effect(self):
        return self.kind not in ("read", "fetch")


@dataclass
class Command:
    number: int  # From the same count as people's acts, so it says which came first.
    verb: str
    weather: object
    folder: Path
    crossings: list[Crossing] = field(default_factory=list)
    process: object = None
    killed: bool = False
    was_told_nothing: bool = False  # A list from CI came back empty, and was not.
    code: int | None = None
    stdout: str = ""
    stderr: str = ""

    def kill(self):
        self.killed = True
        self.process.kill()

    @property
    def effects(self):
        return [crossing for crossing in self.crossings if crossing.is_effect and crossing.happened]

    @property
    def report(self):
        try:
            return json.loads(self.stdout)
        except ValueError:
            return {}

    @property
    def status(self):
        return "killed" if self.killed else self.report.get("status", f"exit {self.code}")


class Spawned:
    def __init__(self, args, folder, env, wrapper=()):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self._child = subprocess.Popen([*wrapper, *COMMAND, *args], cwd=folder, env=env, text=True, **pipes)
        self.kill = self._child.kill

    def finish(self):
        try:
            said = self._child.communicate(timeout=LONGEST_SECONDS)
        except subprocess.TimeoutExpired:
            self.kill()
            said = self._child.communicate()
        return self._child.returncode, *said


class Forked:
    """Still a process of its own, but forked from one that has done the imports."""

    def __init__(self, args, folder, env):
        self._outputs = [Path(env["HOME"], f"{env['SIMULATED_COMMAND']}.{name}") for name in ("out", "err")]
        for output in self._outputs:
            output.touch()
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.stories.simulation.preloaded"])
        self._child = context.Process(target=_become_the_command, args=(args, folder, env, self._outputs))
        self._child.start()
        self.kill = self._child.kill

    def finish(self):
        self._child.join(LONGEST_SECONDS)
        self.kill()
        self._child.join()
        return self._child.exitcode, *(output.read_text() for output in self._outputs)


def _become_the_command(args, folder, env, outputs):
    from dawnpatrol.entry import main

    for descriptor, output in enumerate(outputs, start=1):
        os.dup2(os.open(output, os.O_WRONLY), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["dawnpatrol", *args]
    main()
