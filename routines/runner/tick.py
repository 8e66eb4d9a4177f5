"""One heartbeat: run what is due, or what listens for an event."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gateways import clock
from routines.runner.context import RoutineContext
from routines.runner.inputs import TriggerEvent
from routines.runner.run_once import run_once
from routines.runner.start import RunTrigger, Waiting
from routines.runner.timetable import DueRun, latest_due, with_cursor
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

LOOKBACK = timedelta(minutes=15)
_EVENT = "event "


@dataclass(frozen=True)
class TickResult:
    routine: str
    result: RunRecord | Waiting


def with_cursors(state: RoutineState, catalog: Catalog, now: datetime, lookback: timedelta = LOOKBACK) -> RoutineState:
    for routine in catalog.routines.values():
        if routine.cron:
            state = with_cursor(state, routine.name, routine.cron, now, lookback)
    return state


def trigger_for(state: RoutineState, routine: Routine, event: TriggerEvent | None, now: datetime) -> RunTrigger | None:
    """Say why a routine runs in this tick, if it does. With an event only its listeners run; without, what is due."""
    if event:
        return RunTrigger(_EVENT + event.name, event=event) if event.name in routine.events else None
    cursor = state.cursors.get(routine.name)
    if routine.cron and cursor and (due := latest_due(routine.cron, cursor.at, now, routine.name)):
        return RunTrigger("schedule", due)
    last = next((run for run in reversed(state.runs_of(routine.name)) if run.status != "locked"), None)
    was_held = last and last.status == "awaiting-approval" and last.approval_request is None
    if last and was_held and last.trigger.startswith(_EVENT):
        # The event came while the stage before it awaited approval. Its payload was not stored.
        event = TriggerEvent(name=last.trigger.removeprefix(_EVENT))
        return RunTrigger(last.trigger, DueRun(last.started_at, 0), event)
    return None


def waits_for_upstream(routine: Routine) -> str:
    return f"`{routine.name}` waits for `{routine.after}`, which has not run yet."


def run_due(context: RoutineContext, event: TriggerEvent | None = None) -> Iterator[TickResult]:
    """Run the routines one at a time, each after the one that it waits for."""
    if event is None:
        start = clock.now()
        context.store.update(lambda state: with_cursors(state, context.catalog, start), "Note the schedules")
    waiting: set[str] = set()
    for routine in context.catalog.routines.values():
        if (trigger := trigger_for(context.state, routine, event, clock.now())) is None:
            continue
        context = context.with_current_files()
        is_behind = routine.after in waiting
        result = Waiting(waits_for_upstream(routine)) if is_behind else run_once(context, routine, trigger)
        if isinstance(result, Waiting):
            waiting.add(routine.name)
        yield TickResult(routine.name, result)
