"""When a loop's task is due."""

import hashlib
import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from routines.runner.timetable import DueRun, latest_due
from state.models.task import LoopTask

MINUTE, HOUR, DAY = 60, 3600, 86400
_CLEAN_STEPS = [
    *(MINUTE * minutes for minutes in range(1, 60) if 60 % minutes == 0),
    *(HOUR * hours for hours in range(1, 24) if 24 % hours == 0),
    *(DAY * days for days in range(1, 7)),
]
_MOST_JITTER = 30 * MINUTE


@dataclass(frozen=True)
class Every:
    """A timetable: at `start`, and from then on each `step`, late by `jitter`."""

    start: datetime
    step: timedelta
    jitter: timedelta

    def next_after(self, moment: datetime) -> datetime:
        if moment < self.start:
            return self.start
        steps = max((moment - self.start - self.jitter) // self.step, 0) + 1
        return self.start + self.jitter + steps * self.step


def clean_step(seconds: float) -> int:
    """Round to the nearest interval that divides an hour or a day, or is whole days. A tie goes to the longer."""
    whole = math.ceil(seconds / MINUTE) * MINUTE
    return min(_CLEAN_STEPS, key=lambda step: (abs(step - whole), -step))


def jitter_of(task: LoopTask) -> int:
    """Return the task's own delay in seconds, which keeps loops that started together from running together."""
    most = min(task.seconds // 2, _MOST_JITTER) if task.pace == "fixed" else 0
    return int.from_bytes(hashlib.sha256(task.id.encode()).digest()[:8]) % (most + 1)


def fixed_timetable(task: LoopTask) -> Every:
    return Every(task.created_at, timedelta(seconds=task.seconds), timedelta(seconds=jitter_of(task)))


def due_run_of(task: LoopTask, now: datetime) -> DueRun | None:
    if task.next_at and task.pace == "fixed":
        return latest_due(fixed_timetable(task), task.next_at - timedelta(seconds=1), now)
    return DueRun(task.next_at, 0) if task.next_at and task.next_at <= now else None


def in_words(seconds: float) -> str:
    left, parts = math.ceil(seconds), []
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", 1)):
        number, left = divmod(left, size)
        parts += [f"{number}{unit}"] if number else []
    return "".join(parts) or "0s"
