"""`--watch`: a task that runs when a command prints lines."""

import os
from datetime import datetime, timedelta
from pathlib import Path

from gateways.message import with_output
from gateways.watcher import Watcher
from routines.loop.task_store import WATCHER_VARIABLE
from routines.runner.inputs import TriggerEvent
from state.markup import one_line
from state.models.task import LoopTask

DEFAULT_GAP_SECONDS = 5
_BURST_WAIT = timedelta(seconds=2)
"""Lines tend to come in bursts, and a burst starts one run."""


class WatchTrigger:
    def __init__(self, task: LoopTask, command: str) -> None:
        env = {**os.environ, "PYTHONUNBUFFERED": "1", WATCHER_VARIABLE: task.id}
        self._watcher = Watcher(command, Path(task.folder), env)
        self._gap = timedelta(seconds=task.seconds)
        self._not_before = task.created_at
        self._due_at: datetime | None = None
        self._offered = 0

    def due_at(self, now: datetime) -> datetime | None:
        has_exited = self._watcher.exit_code() is not None
        if self._watcher.has_new_lines:
            due_at = now if has_exited else max(now + _BURST_WAIT, self._not_before)
            self._due_at = min(self._due_at or due_at, due_at)
        return self._due_at

    def event(self) -> TriggerEvent:
        lines, dropped = self._watcher.new_lines()
        self._offered = len(lines) + dropped
        return TriggerEvent(name="watch", payload={"lines": lines, "dropped": dropped})

    def finish_run(self, now: datetime, *, is_handled: bool) -> None:
        """Record that a run has ended. Lines that it did not handle are offered again while the command lives."""
        if is_handled or self._watcher.exit_code() is not None:
            self._watcher.mark_handled(self._offered)
        self._due_at, self._not_before = None, now + self._gap

    def ending(self) -> tuple[int, str] | None:
        """Return the command's exit code and a message, once it has exited and its last lines are handled."""
        code = self._watcher.exit_code()
        if code is None or self._watcher.has_new_lines:
            return None
        how = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        why = f"The --watch command {how}."
        errors = one_line(self._watcher.error_text, 400) if code else ""
        return code, with_output(why, errors) if errors else why

    def end(self) -> None:
        self._watcher.end()
