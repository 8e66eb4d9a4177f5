"""One run in one process, from its lock to its delivery. It ends on the record whatever happens in between."""

from contextlib import suppress

from filelock import Timeout

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.core.locks import lock_named
from routines.core.run_directory import RunDirectory
from routines.delivery.queue import send_due
from routines.runner.context import RoutineContext
from routines.runner.execute import Execution
from routines.runner.finish import ended, finish_run
from routines.runner.recovery import recover
from routines.runner.run_input import RunInput
from routines.runner.start import RunTrigger, Waiting, new_run, start_run
from state.config.routine import Routine
from state.models.routine_state import RoutineRun
from state.models.run_record import new_run_id


def perform(desk: RoutineContext, routine: Routine, occasion: RunTrigger) -> RoutineRun | Waiting:
    """Only a fire can be left waiting."""
    run_id, lock = new_run_id(clock.now()), lock_named(desk.repository, routine.lock_name)
    try:
        # An event comes only once, so it waits its turn.
        lock.acquire(timeout=routine.timeout if occasion.event and not occasion.fire else 0)
    except Timeout:
        reason = f"Another run holds the lock `{routine.lock_name}`."
        if occasion.fire:
            return Waiting(reason)
        now = clock.now()
        locked = new_run(desk, routine, occasion, run_id, now).but(status="locked", reason=reason)
        desk.update(lambda book: ended(desk, book, locked, now), f"End {run_id}: locked")
        result: RoutineRun | Waiting = locked
    else:
        try:
            result = _in_its_room(desk, routine, occasion, run_id)
        finally:
            lock.release()
    if isinstance(result, Waiting):
        return result
    send_due(desk, [run_id])
    stored = desk.book.find(run_id) or result
    return stored.but(errors=result.errors, sources=result.sources)


def _in_its_room(desk: RoutineContext, routine: Routine, occasion: RunTrigger, run_id: str) -> RoutineRun | Waiting:
    # The lock's last holder may have been killed since this command began, and have left its body running.
    desk.refresh()
    recover(desk)
    routine = desk.catalog.routines.get(routine.name, routine)
    room, is_on_record = RunDirectory(desk.repository, run_id), False
    room.enter()
    try:
        opened = start_run(desk, routine, occasion, run_id)
        result = _produce(desk, routine, occasion, opened, room) if isinstance(opened, RunInput) else opened
        is_on_record = True
    finally:
        room.leave(is_on_record=is_on_record)
    desk.outbox.sweep(routine.name, {run.run_id for run in desk.book.runs})
    return result


def _produce(
    desk: RoutineContext, routine: Routine, occasion: RunTrigger, ticket: RunInput, room: RunDirectory
) -> RoutineRun:
    production = Execution(desk.workspace, routine, ticket, room, occasion.sift)
    try:
        product = production.carry_out()
    except BaseException:
        # A signal or our own bug: the record is still written before it goes on up.
        with suppress(DawnpatrolError, OSError):
            finish_run(desk, production.product.but(reason=production.product.reason or "It was told to stop."))
            send_due(desk, [ticket.run.run_id])
        raise
    # If the state cannot be reached now, the next command ends the run with this.
    with suppress(OSError):
        room.keep(product)
    # The person at this terminal may see the words that a pushed logbook leaves out.
    return finish_run(desk, product).but(errors=product.errors, sources=product.sources)
