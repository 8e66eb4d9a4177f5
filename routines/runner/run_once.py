"""One run in one process, from its lock to its delivery. It ends on the record whatever happens in between."""

from contextlib import closing, suppress

from filelock import Timeout

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.core.locks import RunDirectory, lock_named
from routines.delivery.queue import send_due
from routines.runner.context import RoutineContext
from routines.runner.execute import Execution
from routines.runner.finish import finish_run
from routines.runner.inputs import RunInput
from routines.runner.recover import recover
from routines.runner.start import lock_is_held, record_as_not_run, start_run
from routines.runner.trigger import RunTrigger, Waiting
from state.config.routine import Routine
from state.models.message_field import to_job_json
from state.models.run_record import RunRecord, new_run_id


def run_once(context: RoutineContext, routine: Routine, trigger: RunTrigger) -> RunRecord | Waiting:
    """Run one routine. A scheduled run that cannot start stays due."""
    run_id, lock = new_run_id(clock.now()), lock_named(context.repository, routine.lock_name)
    try:
        # An event comes only once, so it waits its turn.
        lock.acquire(timeout=routine.timeout if trigger.event and not trigger.due else 0)
    except Timeout:
        held = Waiting(lock_is_held(routine))
        result = held if trigger.may_wait else record_as_not_run(context, routine, trigger, run_id, held)
    else:
        try:
            context = context.with_current_files()
            result = _run_with_lock(context, context.catalog.routines.get(routine.name, routine), trigger, run_id)
        finally:
            lock.release()
    if isinstance(result, Waiting):
        return result
    send_due(context, [run_id])
    stored = context.state.find(run_id) or result
    return stored.but(errors=result.errors, sources=result.sources)


def _run_with_lock(context: RoutineContext, routine: Routine, trigger: RunTrigger, run_id: str) -> RunRecord | Waiting:
    # The lock's last holder may have been killed since this command began, and have left its body running.
    context.store.refresh()
    recover(context)
    with closing(RunDirectory(context.repository, run_id)) as directory:
        directory.claim()
        started = start_run(context, routine, trigger, run_id)
        result = _execute(context, routine, trigger, started, directory) if isinstance(started, RunInput) else started
        directory.remove()
    context.local.outbox.sweep(routine.name, {run.run_id for run in context.state.runs})
    return result


def _execute(
    context: RoutineContext, routine: Routine, trigger: RunTrigger, run_input: RunInput, directory: RunDirectory
) -> RunRecord:
    execution = Execution(context.workspace, routine, run_input, directory.path, trigger.filter_output)
    try:
        result = execution.carry_out()
    except BaseException:
        # A signal or our own bug: the record is still written before it goes on up.
        with suppress(DawnpatrolError, OSError):
            finish_run(context, execution.result.but(reason=execution.result.reason or "It was told to stop."))
            send_due(context, [run_input.run.run_id])
        raise
    # If the state cannot be reached now, the next command ends the run with this.
    with suppress(OSError):
        directory.keep(to_job_json(result))
    # The person at this terminal may see the words that a pushed state leaves out.
    return finish_run(context, result).but(errors=result.errors, sources=result.sources)
