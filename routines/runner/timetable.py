"""Work out which scheduled runs are due. Time is an argument, so a missed night is an ordinary case."""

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
    """Earlier scheduled times that it stands in for."""
    cursor: str | None = None
    """The stored cursor that running it moves. A loop keeps its own."""


def latest_due(timetable: Timetable, since: datetime, now: datetime, cursor: str | None = None) -> DueRun | None:
    """Return the one run that is due, however many scheduled times fell after `since`."""
    count = 0
    while count <= _MOST_COUNTED and (following := timetable.next_after(since)) and following <= now:
        since, count = following, count + 1
    return DueRun(since, count - 1, cursor) if count else None


def with_cursor(
    state: RoutineState, name: str, timetable: Timetable, now: datetime, lookback: timedelta
) -> RoutineState:
    """Give a new or changed timetable a cursor `lookback` ago, so that a late heartbeat misses nothing."""
    old = state.cursors.get(name)
    if old and old.at > now + _MOST_CLOCK_SKEW:
        # It was set by a clock that was wrong, and would stop the routine until that day.
        old = None
    if old and old.timetable == str(timetable):
        return state
    start = max(now - lookback, old.at) if old else now - lookback
    if due := latest_due(timetable, start, now):
        # Times from before the routine was known were not missed.
        start = due.due_at - timedelta(seconds=1)
    return state.but(cursors=state.cursors | {name: ScheduleCursor(timetable=str(timetable), at=start)})
