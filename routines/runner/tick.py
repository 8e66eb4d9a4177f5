"""One heartbeat: run what is due, or what listens for an event."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateways import clock
from routines.runner.context import RoutineContext
from routines.runner.inputs import TriggerEvent
from routines.runner.run_once import perform
from routines.runner.start import RunTrigger, Waiting
from routines.runner.timetable import DueRun, fire_due, with_cursor
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import RoutineRun, RoutineState

LOOKBACK = timedelta(minutes=15)
_EVENT = "event "


@dataclass(frozen=True)
class TickResult:
    routine: str
    result: RoutineRun | Waiting


def with_cursors(book: RoutineState, catalog: Catalog, now: datetime, lookback: timedelta = LOOKBACK) -> RoutineState:
    for routine in catalog.routines.values():
        if routine.cron:
            book = with_cursor(book, routine.name, routine.cron, now, lookback)
    return book


def fire_of(book: RoutineState, routine: Routine, now: datetime) -> DueRun | None:
    cursor = book.cursors.get(routine.name)
    return fire_due(routine.cron, cursor.at, now, routine.name) if routine.cron and cursor else None


def occasion_for(book: RoutineState, routine: Routine, event: TriggerEvent | None, now: datetime) -> RunTrigger | None:
    """With an event only its listeners run, and without one only what is due."""
    if event:
        return RunTrigger(_EVENT + event.name, event=event) if event.name in routine.events else None
    if fire := fire_of(book, routine, now):
        return RunTrigger("schedule", fire)
    last = next((run for run in reversed(book.runs_of(routine.name)) if run.status != "locked"), None)
    if last and last.trigger.startswith(_EVENT) and last.status == "awaiting-approval" and last.hold is None:
        # The event came while the stage before it awaited approval. Its payload was not stored.
        return RunTrigger(
            last.trigger, DueRun(last.started_at, 0), TriggerEvent(name=last.trigger.removeprefix(_EVENT))
        )
    return None


def run_due(desk: RoutineContext, event: TriggerEvent | None = None) -> Iterator[TickResult]:
    """One at a time, and each after the routine that it waits on."""
    if event is None:
        start = clock.now()
        desk.update(lambda book: with_cursors(book, desk.catalog, start), "Note the schedules")
    waiting: set[str] = set()
    for routine in desk.catalog.routines.values():
        if (occasion := occasion_for(desk.book, routine, event, clock.now())) is None:
            continue
        is_behind = routine.after in waiting
        result = Waiting(f"`{routine.after}` is due first.") if is_behind else perform(desk, routine, occasion)
        if isinstance(result, Waiting):
            waiting.add(routine.name)
        yield TickResult(routine.name, result)
