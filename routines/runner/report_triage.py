"""Deliver the output, and report the end, of a triage that the runner did not start."""

from gateways import clock
from routines.core.workspace import Workspace
from routines.delivery.queue import send_due
from routines.patrol.outcome import Outcome
from routines.runner.context import RoutineContext
from routines.runner.finish import with_result
from routines.runner.inputs import RunResult
from routines.runner.recover import recover
from routines.runner.triage_output import save_triage_output
from state.config.catalog import load_catalog
from state.models.routine_state import RoutineState
from state.models.run_record import TRIAGE, RunRecord

_SECONDS_TO_OPEN = 120


def report_triage(workspace: Workspace, outcome: Outcome, home: str | None = None) -> RunRecord | None:
    """Queue and send a triage's deliveries. Returns None, at no cost, where nothing listens."""
    catalog = load_catalog(workspace.root, workspace.config)
    is_awaited = any(routine.after == TRIAGE for routine in catalog.routines.values())
    own = catalog.routines.get(TRIAGE)
    if own and not (own.is_builtin and (workspace.config.report_to or own.deliver or is_awaited)):
        return None
    context, now = RoutineContext.open(workspace.within(_SECONDS_TO_OPEN), home), clock.now()
    recover(context)
    runs = [*outcome.earlier, *([] if outcome.handed_on else [save_triage_output(outcome, workspace)])]

    def with_runs(state: RoutineState) -> RoutineState:
        for run in runs:
            if state.find(run.run_id) is None:
                result = RunResult(run_id=run.run_id).with_ending(run)
                state = with_result(context.local, state, run.but(home=context.local.home), result, now)
        return state

    context.store.update(with_runs, f"Announce {outcome.record.run_id}")
    send_due(context, [run.run_id for run in context.state.runs_of(TRIAGE)])
    catalog.get(TRIAGE)  # Raises for a bad file, now that the end has been reported.
    return context.state.find(outcome.record.run_id)
