"""A triage that was called by itself still has its digest delivered and its end reported."""

from gateways import clock
from routines.core.workspace import Workspace
from routines.delivery.queue import send_due
from routines.patrol.outcome import Outcome
from routines.runner.builtin import product_of
from routines.runner.context import RoutineContext
from routines.runner.finish import concluded
from routines.runner.history import product_in
from routines.runner.recovery import recover
from state.config.catalog import load_catalog
from state.models.routine_state import RoutineRun, RoutineState
from state.models.run_record import TRIAGE, RunRecord


def announce(workspace: Workspace, outcome: Outcome, home: str | None = None) -> RoutineRun | None:
    """None, at no cost, where nothing listens."""
    catalog = load_catalog(workspace.root, workspace.config)
    is_awaited = any(routine.after == TRIAGE for routine in catalog.routines.values())
    own = catalog.routines.get(TRIAGE)
    if own and not (own.is_builtin and (workspace.config.report_to or own.deliver or is_awaited)):
        return None
    workspace.require_repository().git.deadline.reset(120)
    desk, now = RoutineContext.open(workspace, home), clock.now()
    recover(desk)

    def begun(record: RunRecord) -> RoutineRun:
        return RoutineRun(run_id=record.run_id, routine=TRIAGE, home=desk.home, started_at=record.started_at)

    endings = [(begun(record), product_in(record)) for record in outcome.earlier if record.status != "running"]
    if not outcome.handed_on:
        endings.append((begun(outcome.record), product_of(outcome, begun(outcome.record), workspace)))

    def entered(book: RoutineState) -> RoutineState:
        for run, product in endings:
            if book.find(run.run_id) is None:
                book = concluded(desk, book, run, product, now)
        return book

    desk.update(entered, f"Announce {outcome.record.run_id}")
    send_due(desk, [run.run_id for run in desk.book.runs_of(TRIAGE)])
    catalog.get(TRIAGE)  # Raises for a bad file, now that the end has been reported.
    return desk.book.find(outcome.record.run_id)
