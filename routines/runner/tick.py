"""One heartbeat: run what is due, or what listens for an event."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from gateways import clock
from routines.runner.context import RoutineContext
from routines.runner.inputs import TriggerEvent
from routines.runner.stages import StageResult, StageRunner
from routines.runner.timetable import DueRun, latest_due, with_cursor
from routines.runner.trigger import EVENT, RunTrigger
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import RoutineState

LOOKBACK = timedelta(minutes=15)


def with_cursors(state: RoutineState, catalog: Catalog, now: datetime, lookback: timedelta = LOOKBACK) -> RoutineState:
    for routine in catalog.routines.values():
        if not routine.enabled:
            # Without a cursor, it has nothing to catch up on when it is turned on again.
            state = state.but(cursors={name: at for name, at in state.cursors.items() if name != routine.name})
        elif routine.cron:
            state = with_cursor(state, routine.name, routine.cron, now, lookback)
    return state


def trigger_for(state: RoutineState, routine: Routine, event: TriggerEvent | None, now: datetime) -> RunTrigger | None:
    """Say why a routine runs in this tick, if it does. With an event only its listeners run; without, what is due."""
    if not routine.enabled:
        return None
    if event:
        return RunTrigger(EVENT + event.name, event=event) if event.name in routine.events else None
    cursor = state.cursors.get(routine.name)
    if routine.cron and cursor and (due := latest_due(routine.cron, cursor.at, now, routine.name)):
        return RunTrigger("schedule", due)
    last = next((run for run in reversed(state.runs_of(routine.name)) if run.status != "locked"), None)
    was_held = last and last.status == "awaiting-approval" and last.approval_request is None
    if last and was_held and last.trigger.startswith(EVENT):
        # The event came while the stage before it awaited approval. Its payload was not stored.
        event = TriggerEvent(name=last.trigger.removeprefix(EVENT))
        return RunTrigger(last.trigger, DueRun(last.started_at, 0), event)
    return None


def run_due(context: RoutineContext, event: TriggerEvent | None = None) -> Iterator[StageResult]:
    """Run what is due or ready. With an event, run its listeners and what is then ready after them."""
    catalog = context.catalog
    if event is None:
        start = clock.now()
        context.store.update(lambda state: with_cursors(state, catalog, start), "Note the schedules")
    routines = routines_in_tick(catalog, event)
    return StageRunner(context, routines, lambda routine: trigger_for(context.state, routine, event, clock.now())).run()


def routines_in_tick(catalog: Catalog, event: TriggerEvent | None) -> list[Routine]:
    if event is None:
        return list(catalog.routines.values())
    listeners = (routine for routine in catalog.routines.values() if event.name in routine.events)
    reached = {stage.name for listener in listeners for stage in catalog.stages_from(listener.name)}
    return [routine for routine in catalog.routines.values() if routine.name in reached]
