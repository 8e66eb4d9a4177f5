"""`--until`: whether a task's goal is reached."""

import os
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from state.models.task import LoopTask

_SECONDS = 1800


def is_reached(task: LoopTask) -> bool:
    """Run the --until command, and return whether it succeeded. Raises if it cannot start or times out."""
    if task.until is None:
        return False
    seconds = task.job.timeout or _SECONDS
    done = process.run(
        process.shell(task.until),
        cwd=Path(task.folder),
        env=os.environ,
        deadline=Deadline(2 * seconds),
        timeout=seconds,
        doing="running --until",
        keep=2000,
    )
    if done.timed_out:
        raise DawnpatrolError("The --until command ran out of time", "Make it quicker, or raise --timeout.")
    if done.code in process.CANNOT_START:
        remedy = "Give a command that exits 0 when the goal is reached."
        raise UsageError("The --until command could not start", remedy, quote=done.error_text)
    return done.code == 0
