"""Which fires are due. Time is an argument here, so a missed night or a change of clocks is an ordinary case."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

from state.models.routine_state import RoutineState, ScheduleCursor

_MOST_COUNTED = 10_000
_MOST_CLOCK_SKEW = timedelta(days=1)


class Timetable(Protocol):
    def next_after(self, moment: datetime) -> datetime | None: ...


@dataclass(frozen=True)
class DueRun:
    due_at: datetime
    missed: int
    """Earlier fires that it stands in for."""
    cursor: str | None = None
    """The logbook's cursor that running it moves. A loop keeps its own."""


def fire_due(timetable: Timetable, since: datetime, now: datetime, cursor: str | None = None) -> DueRun | None:
    """However many fires fell after `since`, there is one to run."""
    fires = 0
    while fires <= _MOST_COUNTED and (following := timetable.next_after(since)) and following <= now:
        since, fires = following, fires + 1
    return DueRun(since, fires - 1, cursor) if fires else None


def with_cursor(
    book: RoutineState, name: str, timetable: Timetable, now: datetime, lookback: timedelta
) -> RoutineState:
    """A new or changed timetable starts `lookback` ago, so that a heartbeat that is a little late misses nothing."""
    old = book.cursors.get(name)
    if old and old.at > now + _MOST_CLOCK_SKEW:
        # It was set by a clock that was wrong, and would stop the routine until that day.
        old = None
    if old and old.timetable == str(timetable):
        return book
    start = max(now - lookback, old.at) if old else now - lookback
    if fire := fire_due(timetable, start, now):
        # Fires from before the routine was known were not missed.
        start = fire.due_at - timedelta(seconds=1)
    return book.but(cursors=book.cursors | {name: ScheduleCursor(timetable=str(timetable), at=start)})
