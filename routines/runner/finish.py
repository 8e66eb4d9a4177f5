"""End a run. Its ending, its checkpoints and its deliveries are stored in one commit."""

from datetime import datetime

from gateways import clock
from gateways.message import as_message
from routines.approval.validity import revalidated
from routines.delivery.messages import with_event_for, with_output_for
from routines.runner.context import RoutineContext
from routines.runner.inputs import RunResult
from routines.runner.local_routines import LocalRoutines
from routines.subjects.jobs import with_opened_jobs
from state.models.routine_state import RoutineState
from state.models.run_record import Progress, RunRecord

_MOST_IDS = 20_000
_ENDED_WELL = ("done", "silent")


def finish_run(context: RoutineContext, result: RunResult, artifact: int | None = None) -> RunRecord:
    """Store a run's result. A run that has ended already stays as it is."""
    context = context.with_current_files()
    if reason := _why_nobody_is_asked(context, result, artifact):
        result = result.but(status="silent", reason=reason)
    now, local = clock.now(), context.local

    def finished(state: RoutineState) -> RoutineState:
        run = state.find(result.run_id)
        if run is None or run.status != "running":
            return state
        return with_result(local, state, run.but(artifact=artifact), result, now)

    context.store.update(finished, f"End {result.run_id}: {result.status}")
    return context.store.require(result.run_id)


def _why_nobody_is_asked(context: RoutineContext, result: RunResult, artifact: int | None) -> str | None:
    """Say why a patch needs no approval after all. An output with another target or a later stage always does."""
    run = context.state.find(result.run_id)
    routine = context.catalog.routines.get(run.routine) if run else None
    if not (run and routine and routine.needs_approval and result.status == "done" and result.patch):
        return None
    if any(source.status == "failed" for source in result.sources):
        return None  # A run that could not read everything is never silent.
    if not all(target.pull_request for target in routine.deliver) or context.catalog.stages_from(routine.name)[1:]:
        return None
    from routines.draft.needless import why_approval_is_needless  # slow to import, and few runs have a patch

    return why_approval_is_needless(context, run.but(patch=result.patch, artifact=artifact))


def with_result(
    local: LocalRoutines, state: RoutineState, run: RunRecord, result: RunResult, now: datetime
) -> RoutineState:
    """Return the state with a run's result, its approval request or deliveries, and its routine's new checkpoints."""
    run = run.with_ending(result)
    before = state.progress_of(run.routine)
    if run.job and run.has_output and state.open_job(run.job) is None:
        run = run.but(status="skipped", reason="Its job ended while it ran, so its output is not used.")
    elif result.status in _ENDED_WELL and _was_overtaken(state, run, result):
        run = run.but(status="locked", reason="A run on another machine handled the same input first.")
    elif run.has_output:
        run = _with_output_queued(local, state, run, now)
    has_taken_input = run.status in (*_ENDED_WELL, "awaiting-approval") or (run.status == "skipped" and result.sources)
    if has_taken_input and (rejected := state.find(run.revises or "")) and rejected.rejection:
        state = state.with_run(rejected.but(rejection=rejected.rejection.but(awaits_revision=False)))
    # A job's stage moves no checkpoint: what it read for one subject is still new to the next.
    if has_taken_input and run.job is None:
        if run.lists_items and result.subjects:
            run = run.but(rewind=before.to_rewind(result.checkpoints, ()))
            state = with_opened_jobs(local, state, run, result.subjects, now)
        elif result.sources and (run.approval_request or (run.upstream and run.pending)):
            run = run.but(rewind=before.to_rewind(result.checkpoints, result.new_ids))
        if (progress := _advanced(before, run, result)) != before:
            state = state.with_progress(run.routine, progress)
    return with_ended_run(local, state, run, now)


def with_ended_run(local: LocalRoutines, state: RoutineState, run: RunRecord, now: datetime) -> RoutineState:
    routine = local.catalog.routines.get(run.routine)
    # A command's own words can quote an output that nobody has approved.
    if local.uses_github or (routine and routine.needs_approval):
        run = _without_program_output(run)
    run = with_event_for(run.but(ended_at=now, deadline=None), local.report_to)
    # Whoever ends an abandoned run sends its event, since its own machine may never return.
    deliveries = (
        delivery.but(home=local.home) if delivery.carries == "event" else delivery for delivery in run.deliveries
    )
    return state.with_run(run.but(deliveries=tuple(deliveries))).pruned(now)


def _with_output_queued(local: LocalRoutines, state: RoutineState, run: RunRecord, now: datetime) -> RunRecord:
    if run.text is None:
        local.catalog.get(run.routine)  # Without its file, nothing says where it goes or whether it needs approval.
    run = revalidated(local, state, run, now)
    if run.withdrawn:
        return run.but(status="failed", reason=run.withdrawn, errors=(*run.errors, run.withdrawn))
    if run.approval_request:
        return run.but(status="awaiting-approval")
    routine = local.catalog.routines.get(run.routine)
    return with_output_for(run, routine.deliver if routine else ())


def _was_overtaken(state: RoutineState, run: RunRecord, result: RunResult) -> bool:
    """Tell whether a run on another machine handled the same input. Locks hold within one clone only."""
    rivals = (other for other in state.runs_of(run.routine) if other.ended_at and other.ended_at >= run.started_at)
    same_upstream = run.upstream and any(
        r.upstream == run.upstream and r.home != run.home and r.has_output for r in rivals
    )
    handled = () if run.job else state.progress_of(run.routine).handled
    return bool(same_upstream) or not set(result.new_ids).isdisjoint(handled)


def _advanced(progress: Progress, run: RunRecord, result: RunResult) -> Progress:
    # An id that a source still offers is moved to the end, so it is never the one to be forgotten.
    offered = dict.fromkeys((*result.known_ids, *result.new_ids))
    every = Progress(handled=(*(key for key in progress.handled if key not in offered), *offered))
    most = max(_MOST_IDS, len(offered))
    return Progress(
        checkpoints=progress.checkpoints | result.checkpoints,
        handled=(*every.own_part.handled[-most:], *every.shared_part.handled[-most:]),
        upstream=run.upstream,
    )


def _without_program_output(run: RunRecord) -> RunRecord:
    return run.but(
        errors=tuple(as_message(error).without_output for error in run.errors),
        sources=tuple(source.but(detail=as_message(source.detail).without_output) for source in run.sources),
    )
