"""Open one round's runs. The logbook is the lock here, since each workflow run has machines of its own."""

import time
from dataclasses import replace
from datetime import timedelta

from gateways import clock
from gateways.clock import Deadline
from routines.actions.collect import collect_leftovers
from routines.actions.context import ActionsJobContext
from routines.runner import tick
from routines.runner.chain import NotReady, basis_for
from routines.runner.finish import ended
from routines.runner.run_input import RunInput
from routines.runner.start import RunTrigger, Waiting, new_run, start_run
from state.config.routine import Routine
from state.models.routine_state import RoutineRun, RoutineState
from state.models.run_record import new_run_id

_SECONDS_IN_QUEUES = 6 * 3600
"""Generous, since a run whose workflow has ended is given up at once."""
_LONGEST_WAIT_SECONDS, _POLL_SECONDS = 1800, 15


def open_round(beat: ActionsJobContext, number: int) -> None:
    wanted = _wanted(beat, range(number, number + 1))
    # The delivering job waits for all of the round, whose jobs may have to take turns.
    grace = timedelta(seconds=_SECONDS_IN_QUEUES + sum(routine.timeout for routine, _ in wanted))
    patience = Deadline(min(max((routine.timeout for routine, _ in wanted), default=0), _LONGEST_WAIT_SECONDS))
    while wanted:
        # Nothing is opened while anything waits, or two beats could each hold what the other needs.
        if (may_wait := patience.remaining > 0) and any(_is_worth_waiting(beat, *pair) for pair in wanted):
            time.sleep(min(_POLL_SECONDS, patience.remaining))
            beat.desk.refresh()
            collect_leftovers(beat)
        else:
            wanted = [pair for pair in wanted if not _is_settled(beat, *pair, grace, may_wait=may_wait)]
    last = max((slot.round for slot in beat.layout.values()), default=0)
    beat.has_more = bool(beat.tickets or _wanted(beat, range(number + 1, last + 1)))


def _wanted(beat: ActionsJobContext, rounds: range) -> list[tuple[Routine, RunTrigger]]:
    wanted = []
    for name, routine in beat.routines.items():
        if beat.layout[name].round in rounds and (occasion := _occasion(beat, routine)):
            if occasion.fire and not (beat.trigger.wakes or routine.after):
                continue  # No approval can have held it up, and it has a beat of its own.
            if occasion.fire and (reason := _why_it_waits(beat, routine)):
                beat.waiting[name] = reason
            else:
                wanted.append((routine, occasion))
    return wanted


def _occasion(beat: ActionsJobContext, routine: Routine) -> RunTrigger | None:
    trigger, event = beat.trigger, beat.trigger.event_for(routine)
    if trigger.request == routine.name:
        return RunTrigger(workflow_run=beat.workflow_run)
    may_run = event or trigger.wakes or trigger.approves
    if may_run and (occasion := tick.occasion_for(beat.desk.book, routine, event, clock.now())):
        return replace(occasion, workflow_run=beat.workflow_run)
    return None


def _why_it_waits(beat: ActionsJobContext, routine: Routine) -> str | None:
    upstream = beat.routines.get(routine.after or "")
    # One that ran in this beat may be due again already, and would hold this one up for good.
    if upstream and all(run.routine != upstream.name for run in beat.own_runs) and _occasion(beat, upstream):
        return f"`{upstream.name}` is due first."
    basis = basis_for(beat.desk, beat.desk.book, routine, clock.now(), again=False)
    return basis.reason if isinstance(basis, NotReady) and not basis.is_settled else None


def _is_settled(
    beat: ActionsJobContext, routine: Routine, occasion: RunTrigger, grace: timedelta, *, may_wait: bool
) -> bool:
    """False if another beat took its lock just now."""
    desk, now = beat.desk, clock.now()
    run_id, reason = new_run_id(now), f"Another run holds the lock `{routine.lock_name}`."
    result = start_run(
        desk, routine, occasion, run_id, grace, lambda book: reason if _holders(beat, book, routine) else None
    )
    if isinstance(result, RunInput):
        beat.tickets.append(result)
    elif not isinstance(result, Waiting):
        beat.ended.append(run_id)
    elif may_wait and _is_worth_waiting(beat, routine, occasion):
        return False
    elif occasion.fire:
        beat.waiting[routine.name] = result.reason
    else:
        locked = new_run(desk, routine, occasion, run_id, now).but(status="locked", reason=reason)
        desk.update(lambda book: ended(desk, book, locked, now), f"End {run_id}: locked")
        beat.ended.append(run_id)
    return True


def _is_worth_waiting(beat: ActionsJobContext, routine: Routine, occasion: RunTrigger) -> bool:
    """For another workflow run's lock. A routine that outlasts its own interval must not hold up every beat."""
    others = [run for run in _holders(beat, beat.desk.book, routine) if run.workflow_run != beat.workflow_run]
    is_behind_itself = occasion.fire and any(run.routine == routine.name and run.due_at for run in others)
    return bool(others) and not is_behind_itself


def _holders(beat: ActionsJobContext, book: RoutineState, routine: Routine) -> list[RoutineRun]:
    """Without those whose jobs this workflow puts in line with the routine's."""
    mates = {name for name, other in beat.desk.catalog.routines.items() if other.lock_name == routine.lock_name}
    in_line = {name for name, slot in beat.layout.items() if slot.lock == beat.layout[routine.name].lock}
    running = (run for run in book.runs if run.status == "running" and run.routine in mates)
    return [run for run in running if run.workflow_run != beat.workflow_run or run.routine not in in_line]
