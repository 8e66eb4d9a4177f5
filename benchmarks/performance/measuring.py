"""Timings of whole commands, and the figures made from them."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import median

_METER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("meter.py"))]


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu: float
    """With its children's, such as git's."""
    megabytes: float
    output: str = ""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    most: float | None
    """None for a figure that is only reported."""
    detail: str = ""

    @property
    def is_met(self):
        return self.most is None or self.value <= self.most

    def __str__(self):
        target = "none | -" if self.most is None else f"{self.most:g} | {'yes' if self.is_met else 'NO'}"
        return f"{self.name} | {round(self.value, 2):g} | {target} | {self.detail}"


def timed(command, project, stdin=subprocess.DEVNULL):
    with tempfile.NamedTemporaryFile("r") as meter, tempfile.TemporaryFile("w+") as output:
        argv = [*_METER, meter.name, *map(str, command)]
        done = subprocess.run(
            argv, cwd=project.path, env=project.env, stdin=stdin, stdout=output, stderr=subprocess.PIPE
        )
        require(done.returncode == 0, f"{command} failed: {done.stderr.decode()}")
        output.seek(0)
        return Timing(*map(float, meter.read().split()), output.read())


def interleaved(rounds, *contenders):
    """Each one's median time and highest peak. They take turns, so that a busy spell slows all alike."""
    turns = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Timing(median(t.seconds for t in own), median(t.cpu for t in own), max(t.megabytes for t in own))
        for own in zip(*turns, strict=True)
    ]


def ratio(name, ours, baseline, most):
    detail = f"{ours.seconds:.2f} s against {baseline.seconds:.2f} s; CPU {ours.cpu:.2f} s against {baseline.cpu:.2f} s"
    return Figure(name, ours.seconds / baseline.seconds, most, detail)


def require(condition, error_text):
    """A fast run that did the wrong thing is no result."""
    if not condition:
        raise SystemExit(error_text)
