"""One heartbeat: run what is due, or what listens for an event."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateways import clock
from routines.runner.context import Desk
from routines.runner.inputs import Event
from routines.runner.run_once import perform
from routines.runner.start import Occasion, Waiting
from routines.runner.timetable import Fire, fire_due, with_cursor
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import Logbook, RoutineRun

LOOKBACK = timedelta(minutes=15)
_EVENT = "event "


@dataclass(frozen=True)
class Beat:
    routine: str
    result: RoutineRun | Waiting


def with_cursors(book: Logbook, catalog: Catalog, now: datetime, lookback: timedelta = LOOKBACK) -> Logbook:
    for routine in catalog.routines.values():
        if routine.cron:
            book = with_cursor(book, routine.name, routine.cron, now, lookback)
    return book


def fire_of(book: Logbook, routine: Routine, now: datetime) -> Fire | None:
    cursor = book.cursors.get(routine.name)
    return fire_due(routine.cron, cursor.at, now, routine.name) if routine.cron and cursor else None


def occasion_for(book: Logbook, routine: Routine, event: Event | None, now: datetime) -> Occasion | None:
    """With an event only its listeners run, and without one only what is due."""
    if event:
        return Occasion(_EVENT + event.name, event=event) if event.name in routine.events else None
    if fire := fire_of(book, routine, now):
        return Occasion("schedule", fire)
    last = next((run for run in reversed(book.runs_of(routine.name)) if run.status != "locked"), None)
    if last and last.trigger.startswith(_EVENT) and last.status == "awaiting-approval" and last.hold is None:
        # The event came while the stage before it awaited approval. Its payload was not stored.
        return Occasion(last.trigger, Fire(last.started_at, 0), Event(name=last.trigger.removeprefix(_EVENT)))
    return None


def run_due(desk: Desk, event: Event | None = None) -> Iterator[Beat]:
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
        yield Beat(routine.name, result)
