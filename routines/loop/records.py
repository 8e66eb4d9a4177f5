"""A loop's prompts and commands are on record in this clone, also where the logbook is on GitHub."""

from dataclasses import replace

from routines.runner.context import RoutineContext
from routines.runner.recovery import recover
from state.models.routine_state import RoutineRun
from state.models.task import TRIGGER
from state.store.commit import LocalRef
from state.store.routine_store import RoutineStore


def with_local_logbook(desk: RoutineContext) -> RoutineContext:
    ref = LocalRef(desk.repository.git)
    return replace(desk, store=RoutineStore(desk.repository.git, ref, ref.read()))


def with_loops_runs(desk: RoutineContext, runs: list[RoutineRun]) -> list[RoutineRun]:
    """Oldest first."""
    if desk.hosting is None:
        return runs
    local = with_local_logbook(desk)
    if any(run.status == "running" for run in local.book.runs):
        recover(local)
    looped = [run for run in local.book.runs if run.trigger.startswith(TRIGGER)]
    return sorted([*runs, *looped], key=lambda run: run.started_at)
