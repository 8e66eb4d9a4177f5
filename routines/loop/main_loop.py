"""Keep tasks going: nap, fire what is due, and end each when its time has come."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Protocol

from gateways import clock, process
from gateways.errors import DawnpatrolError, UsageError
from routines.loop import goal
from routines.loop.intervals import fire_of, fixed_timetable
from routines.loop.pacing import next_delay
from routines.loop.run_task import Firing, Opener
from routines.loop.task_store import WATCHER_VARIABLE, TaskStore
from routines.loop.watch import Watch
from routines.runner.timetable import DueRun
from state.markup import count
from state.models.task import LoopTask

Cause = Literal["done", "goal", "max-runs", "max-cost", "expired", "cancelled", "watcher-exited", "failed"]
_RETRY = timedelta(seconds=30)
_GOAL_PAUSE = timedelta(seconds=10)
_FAILURES = ("failed", "timed-out", "interrupted")


@dataclass(frozen=True)
class Ending:
    cause: Cause
    reason: str
    is_fine: bool


@dataclass
class Held:
    """A task in the hands of this loop."""

    task: LoopTask
    watch: Watch | None = None
    retry_at: datetime | None = None
    goal_due_at: datetime | None = None
    waits_for: str = ""
    is_failing: bool = False
    ending: Ending | None = None

    @property
    def wake_at(self) -> datetime | None:
        """None where only a watcher's lines can tell."""
        due_at = self.retry_at or self.task.next_at
        return due_at and min(due_at, self.task.expires_at)


class Listener(Protocol):
    def fired(self, firing: Firing, fire: DueRun) -> None: ...
    def waits(self, task: LoopTask, reason: str) -> None: ...
    def scheduled(self, task: LoopTask, reason: str) -> None: ...
    def warn(self, task: LoopTask, message: str) -> None: ...
    def ended(self, task: LoopTask, ending: Ending) -> None: ...


class Loop:
    """Its tasks are held on the shelf already. They run one at a time."""

    def __init__(self, shelf: TaskStore, tasks: list[LoopTask], opener: Opener, listener: Listener) -> None:
        self._shelf, self._opener, self._listener = shelf, opener, listener
        self.held = [Held(task) for task in tasks]

    def run(self) -> None:
        try:
            while self._live():
                for held in self._live():
                    self._attend(held)
                wakes = [held.wake_at for held in self._live()]
                soonest = min(filter(None, wakes), default=None)
                if wakes and (soonest is None or soonest > clock.now()):
                    clock.nap(soonest if all(wakes) else None)
        finally:
            for held in self._live():
                if held.watch:
                    held.watch.end()
                elif held.task.watch:
                    # The signal may have come just as its watcher was starting.
                    process.end_orphans(WATCHER_VARIABLE, held.task.id)
                self._shelf.release(held.task.id)

    def _live(self) -> list[Held]:
        return [held for held in self.held if held.ending is None]

    def _attend(self, held: Held) -> None:
        now = clock.now()
        if self._is_over(held, now) or (held.retry_at and held.retry_at > now):
            return
        if held.task.watch and not self._listen(held, held.task.watch, now):
            return
        if (fire := fire_of(held.task, now)) and not self._has_reached_goal(held):
            self._fire(held, fire, now)

    def _is_over(self, held: Held, now: datetime) -> bool:
        task = held.task
        if not self._shelf.has(task.id):
            self._end(held, "cancelled", "It was cancelled.")
        elif task.max_runs is not None and task.fires >= task.max_runs:
            self._end(held, "max-runs", f"It has had {count(task.fires, 'run')}, as --max-runs allows.")
        elif task.dollars_left is not None and task.dollars_left <= 0:
            self._end(held, "max-cost", f"It has spent ${task.spent or 0:.2f}, which reaches --max-cost.")
        elif task.expires_at <= now:
            self._end(held, "expired", "It is 7 days old. For longer, write a routine with a `schedule`.")
        return held.ending is not None

    def _listen(self, held: Held, command: str, now: datetime) -> bool:
        """False if the task has ended."""
        # A watcher may stay quiet for days, so the goal cannot wait for a fire.
        if held.goal_due_at is None or held.goal_due_at <= now:
            held.goal_due_at = now + _GOAL_PAUSE
            if self._has_reached_goal(held):
                return False
        if held.watch is None:
            try:
                held.watch = Watch(held.task, command)
            except DawnpatrolError as error:
                held.is_failing = True
                self._end(held, "watcher-exited", f"The --watch command did not start in {held.task.folder}. {error}")
                return False
        if ending := held.watch.ending():
            held.is_failing |= ending[0] != 0
            if not self._has_reached_goal(held):
                self._end(held, "watcher-exited", ending[1])
            return False
        if (due_at := held.watch.due_at(now)) != held.task.next_at:
            self._store(held, held.task.but(next_at=due_at))
        return True

    def _has_reached_goal(self, held: Held) -> bool:
        try:
            if goal.is_reached(held.task):
                self._end(held, "goal", "The --until command exited with 0.")
        except DawnpatrolError as error:
            if isinstance(error, UsageError) and not held.task.fires:
                self._end(held, "failed", str(error))
            else:
                self._listener.warn(held.task, str(error))
        return held.ending is not None

    def _fire(self, held: Held, fire: DueRun, began: datetime) -> None:
        firing = Firing(held.task, self._opener)
        try:
            firing.carry_out(fire, held.watch.event() if held.watch else None)
        finally:
            self._store(held, firing.task)
        if firing.waiting:
            if firing.waiting.reason != held.waits_for:
                self._listener.waits(held.task, firing.waiting.reason)
            held.retry_at, held.waits_for = clock.now() + _RETRY, firing.waiting.reason
            return
        run, wish = firing.run, firing.sieve.wish
        held.retry_at, held.waits_for = None, ""
        held.is_failing = run is None or run.status in _FAILURES or run.delivery == "delivery-failed"
        reason = self._schedule(held, firing, began)
        self._listener.fired(firing, fire)
        if self._has_reached_goal(held):
            return
        if held.task.pace == "once":
            self._end(held, "done", "It fires only once.")
        elif wish and wish.seconds is None and run and run.status not in _FAILURES:
            self._end(held, "done", f"It is done: {wish.reason}")
        elif not self._is_over(held, clock.now()):
            self._listener.scheduled(held.task, reason)

    def _schedule(self, held: Held, firing: Firing, began: datetime) -> str:
        """Returns why a self-paced task waits as long as it does."""
        now, run, reason = clock.now(), firing.run, ""
        task = held.task.but(fires=held.task.fires + 1)
        if task.pace == "fixed":
            task = task.but(next_at=fixed_timetable(task).next_after(began))
        elif task.pace == "self-paced":
            seconds, reason = next_delay(task, run, firing.sieve.wish)
            digest = run.digest if run and run.status != "silent" else None
            next_at = now + timedelta(seconds=seconds)
            task = task.but(seconds=seconds, next_at=next_at, last_digest=digest or task.last_digest)
        elif held.watch:
            held.watch.finish_fire(now, is_handled=run is not None)
            task, held.retry_at = task.but(next_at=None), None if run else now + _RETRY
        self._store(held, task)
        return reason

    def _store(self, held: Held, task: LoopTask) -> None:
        held.task = task
        try:
            self._shelf.save(task)
        except OSError as error:
            self._listener.warn(task, f"It could not be saved for --resume: {error.strerror}. Check free space.")

    def _end(self, held: Held, cause: Cause, reason: str) -> None:
        if held.watch:
            held.watch.end()
        has_missed_goal = held.task.until is not None and cause not in ("goal", "cancelled")
        is_fine = cause in ("goal", "cancelled") or not (held.is_failing or has_missed_goal or cause == "failed")
        if has_missed_goal and cause != "failed":
            reason += " The goal of --until was not reached."
        self._shelf.remove(held.task.id)
        held.ending = Ending(cause, reason, is_fine)
        self._listener.ended(held.task, held.ending)
