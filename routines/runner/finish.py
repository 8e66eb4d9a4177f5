"""A run's one end event. Its checkpoints and its parcels are stored in the same commit, so none is without the rest."""

from datetime import datetime

from gateways import clock
from routines.approval.validity import reviewed
from routines.delivery.messages import with_event_for, with_output_for
from routines.runner.context import RoutineContext
from routines.runner.run_input import QUOTE, RunResult
from state.models.routine_state import Progress, RoutineRun, RoutineState

_MOST_IDS = 20_000
_ENDED_WELL = ("done", "silent")
_CARRIED_OVER = ("reason", "errors", "sources", "attempts", "cost", "digest", "items", "text", "triage_status")


def finish_run(desk: RoutineContext, product: RunResult, artifact: int | None = None) -> RoutineRun:
    """A run that has ended already stays as it is."""
    now = clock.now()
    desk.reread_routines()

    def closed(book: RoutineState) -> RoutineState:
        run = book.find(product.run_id)
        if run is None or run.status != "running":
            return book
        return concluded(desk, book, run.but(artifact=artifact), product, now)

    desk.update(closed, f"End {product.run_id}: {product.status}")
    return desk.on_record(product.run_id)


def concluded(
    desk: RoutineContext, book: RoutineState, run: RoutineRun, product: RunResult, now: datetime
) -> RoutineState:
    run = run.but(status=product.status, **{name: getattr(product, name) for name in _CARRIED_OVER})
    before = book.progress_of(run.routine)
    if product.status in _ENDED_WELL and _was_overtaken(book, run, product):
        run = run.but(status="locked", reason="A run on another machine handled the same input first.")
    elif run.has_output:
        run = _offered(desk, book, run, now)
    if run.status in (*_ENDED_WELL, "awaiting-approval") or (run.status == "skipped" and product.sources):
        if product.sources and (run.hold or (run.basis and run.pending)):
            run = run.but(rewind=Progress(checkpoints=before.checkpoints, handled=product.new_ids))
        if (progress := _advanced(before, run, product)) != before:
            book = book.but(progress=book.progress | {run.routine: progress})
    return ended(desk, book, run, now)


def ended(desk: RoutineContext, book: RoutineState, run: RoutineRun, now: datetime) -> RoutineState:
    routine = desk.catalog.routines.get(run.routine)
    # A command's own words can quote an output that nobody has approved.
    if desk.hosting or (routine and routine.needs_approval):
        run = _without_quotes(run)
    run = with_event_for(run.but(ended_at=now, deadline=None), desk.workspace.config.report_to)
    # Whoever ends an abandoned run sends its event, since its own machine may never return.
    parcels = (parcel.but(home=desk.home) if parcel.carries == "event" else parcel for parcel in run.parcels)
    return book.recording(run.but(parcels=tuple(parcels))).pruned(now)


def _offered(desk: RoutineContext, book: RoutineState, run: RoutineRun, now: datetime) -> RoutineRun:
    if run.text is None:
        desk.catalog.get(run.routine)  # Without its file, nothing says where it goes or whether it needs approval.
    run = reviewed(desk, book, run, now)
    if run.withdrawn:
        return run.but(status="failed", reason=run.withdrawn, errors=(*run.errors, run.withdrawn))
    if run.hold:
        return run.but(status="awaiting-approval")
    routine = desk.catalog.routines.get(run.routine)
    return with_output_for(run, routine.deliver if routine else ())


def _was_overtaken(book: RoutineState, run: RoutineRun, product: RunResult) -> bool:
    """Locks hold within one clone only."""
    rivals = (other for other in book.runs_of(run.routine) if other.ended_at and other.ended_at >= run.started_at)
    same_basis = run.basis and any(r.basis == run.basis and r.home != run.home and r.has_output for r in rivals)
    return bool(same_basis) or not set(product.new_ids).isdisjoint(book.progress_of(run.routine).handled)


def _advanced(progress: Progress, run: RoutineRun, product: RunResult) -> Progress:
    # An id that a source still offers is moved to the end, so it is never the one to be forgotten.
    offered = dict.fromkeys((*product.known_ids, *product.new_ids))
    handled = [*(key for key in progress.handled if key not in offered), *offered]
    return Progress(
        checkpoints=progress.checkpoints | product.checkpoints,
        handled=tuple(handled[-max(_MOST_IDS, len(offered)) :]),
        basis=run.basis,
    )


def _without_quotes(run: RoutineRun) -> RoutineRun:
    return run.but(
        errors=tuple(error.partition(QUOTE)[0] for error in run.errors),
        sources=tuple(source.but(detail=source.detail.partition(QUOTE)[0]) for source in run.sources),
    )
