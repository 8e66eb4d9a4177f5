"""One run of the real command."""

import json
from dataclasses import dataclass, field
from pathlib import Path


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
