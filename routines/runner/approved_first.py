"""Keep a schedule from replacing an output before what a person approved has gone on from it."""

from collections.abc import Callable
from datetime import datetime

from routines.approval.validity import revalidated
from routines.runner.chain import upstream_for
from routines.runner.local_routines import LocalRoutines
from routines.runner.ready import is_ready
from state.config.catalog import Catalog
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, UpstreamRef


def why_approved_work_goes_first(
    local: LocalRoutines, state: RoutineState, routine: Routine, now: datetime, is_due: Callable[[Routine], bool]
) -> str | None:
    """Say why a scheduled run waits, if its output would withdraw approved work that can still go on."""
    if local.catalog.has_jobs(routine.name):
        return None
    for stage in local.catalog.stages_from(routine.name)[1:]:
        upstream = upstream_for(local, state, stage, now, again=False) if _has_approval(state, stage.after) else None
        is_untried = all(run.upstream != upstream for run in state.runs_of(stage.name))
        is_next = stage.enabled and (is_due(stage) or is_ready(local, state, stage, now))
        if isinstance(upstream, UpstreamRef) and is_untried and is_next:
            return f"`{stage.name}` has yet to use what was approved."
        if (newest := state.newest_output(stage.name)) is None or newest.approval_request is None:
            continue
        newest = revalidated(local, state, newest, now)
        state = state.with_run(newest)
        if is_approved_and_untried(newest) and newest.home == local.home:
            return f"The approved output of `{stage.name}` has yet to be sent."
    gate = later_gate_of(local.catalog, state, routine)
    return gate and f"`{gate}` awaits approval, and is built on what was approved."


def later_gate_of(catalog: Catalog, state: RoutineState, routine: Routine) -> str | None:
    """Name a later stage that a routine's schedule waits for: it awaits approval, and builds on approved work."""
    # A routine with readers of its own is not kept from them for as long as a person takes.
    for stage in [] if routine.deliver else catalog.stages_from(routine.name)[1:]:
        newest = state.newest_output(stage.name)
        if newest and newest.awaits_approval and _has_approval(state, stage.after):
            return stage.name
    return None


def is_approved_and_untried(run: RunRecord) -> bool:
    return run.approval is not None and any(d.carries == "output" and not d.attempts for d in run.pending)


def _has_approval(state: RoutineState, stage: str | None) -> bool:
    """Tell whether a stage's newest output is approved, or is built on one that is."""
    run = state.newest_output(stage) if stage else None
    while run and run.approval is None:
        run = state.find(run.upstream.run_id) if run.upstream else None
    return run is not None
