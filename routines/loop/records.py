"""A loop's prompts and commands are on record in this clone, also where the state is on GitHub."""

from dataclasses import replace

from routines.core.open_state import open_state
from routines.runner.context import RoutineContext
from routines.runner.recover import recover
from state.models.run_record import RunRecord
from state.models.task import TRIGGER
from state.store.routine_store import RoutineStore

_SECONDS_TO_OPEN = 120


def with_local_state(context: RoutineContext) -> RoutineContext:
    opened = open_state(context.workspace.within(_SECONDS_TO_OPEN).require_checkout(), context.workspace.config, None)
    return replace(context, store=RoutineStore(opened.ref, opened.commit))


def with_loops_runs(context: RoutineContext, runs: list[RunRecord]) -> list[RunRecord]:
    """Add the runs of this clone's loops to a list, oldest first."""
    if not context.local.uses_github:
        return runs
    local = with_local_state(context)
    if any(run.status == "running" for run in local.state.runs):
        recover(local)
    looped = [run for run in local.state.runs if run.trigger.startswith(TRIGGER)]
    return sorted([*runs, *looped], key=lambda run: run.started_at)
