"""Keep tasks going: sleep, run what is due, and end each when its time has come."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Protocol

from gateways import clock, process
from gateways.errors import DawnpatrolError, UsageError
from routines.loop.intervals import due_run_of, fixed_timetable
from routines.loop.pacing import next_delay
from routines.loop.run_task import Opener, TaskRun, is_goal_reached
from routines.loop.task_store import WATCHER_VARIABLE, TaskStore
from routines.loop.watch import WatchTrigger
from routines.runner.timetable import DueRun
from state.markup import count
from state.models.task import LoopTask

Cause = Literal["done", "goal", "max-runs", "max-cost", "expired", "cancelled", "watcher-exited", "failed"]
_RETRY = timedelta(seconds=30)
_GOAL_PAUSE = timedelta(seconds=10)
_FAILURES = ("failed", "timed-out", "interrupted")


@dataclass(frozen=True)
class TaskEnding:
    cause: Cause
    reason: str
    is_fine: bool


@dataclass
class LiveTask:
    """A task that this loop runs."""

    task: LoopTask
    watch: WatchTrigger | None = None
    retry_at: datetime | None = None
    goal_due_at: datetime | None = None
    waits_for: str = ""
    is_failing: bool = False
    ending: TaskEnding | None = None

    @property
    def wake_at(self) -> datetime | None:
        """None where only a watcher's lines can tell."""
        due_at = self.retry_at or self.task.next_at
        return due_at and min(due_at, self.task.expires_at)


class Listener(Protocol):
    def ran(self, task_run: TaskRun, due: DueRun) -> None: ...
    def waits(self, task: LoopTask, reason: str) -> None: ...
    def scheduled(self, task: LoopTask, reason: str) -> None: ...
    def warn(self, task: LoopTask, message: str) -> None: ...
    def ended(self, task: LoopTask, ending: TaskEnding) -> None: ...


class Loop:
    """Runs tasks, one at a time. Their locks are held already."""

    def __init__(self, store: TaskStore, tasks: list[LoopTask], opener: Opener, listener: Listener) -> None:
        self._store, self._opener, self._listener = store, opener, listener
        self.tasks = [LiveTask(task) for task in tasks]

    def run(self) -> None:
        try:
            while self._live():
                for live in self._live():
                    self._check(live)
                wakes = [live.wake_at for live in self._live()]
                soonest = min(filter(None, wakes), default=None)
                if wakes and (soonest is None or soonest > clock.now()):
                    clock.nap(soonest if all(wakes) else None)
        finally:
            for live in self._live():
                if live.watch:
                    live.watch.end()
                elif live.task.watch:
                    # The signal may have come just as its watcher was starting.
                    process.end_orphans(WATCHER_VARIABLE, live.task.id)
                self._store.release(live.task.id)

    def _live(self) -> list[LiveTask]:
        return [live for live in self.tasks if live.ending is None]

    def _check(self, live: LiveTask) -> None:
        now = clock.now()
        if self._is_over(live, now) or (live.retry_at and live.retry_at > now):
            return
        if live.task.watch and not self._listen(live, live.task.watch, now):
            return
        if (due := due_run_of(live.task, now)) and not self._has_reached_goal(live):
            self._run_due(live, due, now)

    def _is_over(self, live: LiveTask, now: datetime) -> bool:
        task = live.task
        if not self._store.has(task.id):
            self._end(live, "cancelled", "It was cancelled.")
        elif task.max_runs is not None and task.fires >= task.max_runs:
            self._end(live, "max-runs", f"It has had {count(task.fires, 'run')}, as --max-runs allows.")
        elif task.dollars_left is not None and task.dollars_left <= 0:
            self._end(live, "max-cost", f"It has spent ${task.spent or 0:.2f}, which reaches --max-cost.")
        elif task.expires_at <= now:
            self._end(live, "expired", "It is 7 days old. For longer, write a routine with a `schedule`.")
        return live.ending is not None

    def _listen(self, live: LiveTask, command: str, now: datetime) -> bool:
        """Start or poll a task's watcher. Returns False if the task has ended."""
        # A watcher may stay quiet for days, so the goal cannot wait for a run.
        if live.goal_due_at is None or live.goal_due_at <= now:
            live.goal_due_at = now + _GOAL_PAUSE
            if self._has_reached_goal(live):
                return False
        if live.watch is None:
            try:
                live.watch = WatchTrigger(live.task, command)
            except DawnpatrolError as error:
                live.is_failing = True
                self._end(live, "watcher-exited", f"The --watch command did not start in {live.task.folder}. {error}")
                return False
        if ending := live.watch.ending():
            live.is_failing |= ending[0] != 0
            if not self._has_reached_goal(live):
                self._end(live, "watcher-exited", ending[1])
            return False
        if (due_at := live.watch.due_at(now)) != live.task.next_at:
            self._save(live, live.task.but(next_at=due_at))
        return True

    def _has_reached_goal(self, live: LiveTask) -> bool:
        try:
            if is_goal_reached(live.task):
                self._end(live, "goal", "The --until command exited with 0.")
        except DawnpatrolError as error:
            if isinstance(error, UsageError) and not live.task.fires:
                self._end(live, "failed", str(error))
            else:
                self._listener.warn(live.task, str(error))
        return live.ending is not None

    def _run_due(self, live: LiveTask, due: DueRun, began: datetime) -> None:
        task_run = TaskRun(live.task, self._opener)
        try:
            task_run.carry_out(due, live.watch.event() if live.watch else None)
        finally:
            self._save(live, task_run.task)
        if task_run.waiting:
            if task_run.later_runs:
                self._listener.ran(task_run, due)
            if task_run.waiting.reason != live.waits_for:
                self._listener.waits(live.task, task_run.waiting.reason)
            live.retry_at, live.waits_for = clock.now() + _RETRY, task_run.waiting.reason
            return
        run, pace_request = task_run.run, task_run.line_filter.pace_request
        live.retry_at, live.waits_for = None, ""
        live.is_failing = run is None or run.status in _FAILURES or run.delivery_status == "delivery-failed"
        reason = self._schedule(live, task_run, began)
        self._listener.ran(task_run, due)
        if self._has_reached_goal(live):
            return
        if live.task.pace == "once":
            self._end(live, "done", "It runs only once.")
        elif pace_request and pace_request.seconds is None and run and run.status not in _FAILURES:
            self._end(live, "done", f"It is done: {pace_request.reason}")
        elif not self._is_over(live, clock.now()):
            self._listener.scheduled(live.task, reason)

    def _schedule(self, live: LiveTask, task_run: TaskRun, began: datetime) -> str:
        """Set a task's next time. Returns why a self-paced task waits as long as it does."""
        now, run, reason = clock.now(), task_run.run, ""
        task = live.task.but(fires=live.task.fires + 1)
        if task.pace == "fixed":
            task = task.but(next_at=fixed_timetable(task).next_after(began))
        elif task.pace == "self-paced":
            seconds, reason = next_delay(task, run, task_run.line_filter.pace_request)
            digest = run.digest if run and run.status != "silent" else None
            next_at = now + timedelta(seconds=seconds)
            task = task.but(seconds=seconds, next_at=next_at, last_digest=digest or task.last_digest)
        elif live.watch:
            live.watch.finish_run(now, is_handled=run is not None)
            task, live.retry_at = task.but(next_at=None), None if run else now + _RETRY
        self._save(live, task)
        return reason

    def _save(self, live: LiveTask, task: LoopTask) -> None:
        live.task = task
        try:
            self._store.save(task)
        except OSError as error:
            self._listener.warn(task, f"It could not be saved for --resume: {error.strerror}. Check free space.")

    def _end(self, live: LiveTask, cause: Cause, reason: str) -> None:
        if live.watch:
            live.watch.end()
        has_missed_goal = live.task.until is not None and cause not in ("goal", "cancelled")
        is_fine = cause in ("goal", "cancelled") or not (live.is_failing or has_missed_goal or cause == "failed")
        if has_missed_goal and cause != "failed":
            reason += " The goal of --until was not reached."
        self._store.remove(live.task.id)
        live.ending = TaskEnding(cause, reason, is_fine)
        self._listener.ended(live.task, live.ending)
