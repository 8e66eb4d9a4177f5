"""Decide whether the routine named by `after` has left an output to build on."""

from dataclasses import dataclass
from datetime import datetime

from routines.approval.validity import has_been_used, revalidated, upstream_ref, why_not_approved
from routines.runner.local_routines import LocalRoutines
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, RunStatus, UpstreamRef


@dataclass(frozen=True)
class NotReady:
    status: RunStatus
    """For a run that was asked for now."""
    reason: str
    is_settled: bool = False
    """The upstream routine has run and left nothing new. Until then, a scheduled run stays due."""


def upstream_for(
    local: LocalRoutines, state: RoutineState, routine: Routine, now: datetime, *, again: bool
) -> UpstreamRef | NotReady | None:
    if (name := routine.after) is None:
        return None
    runs = [run for run in state.runs_of(name) if run.status != "locked"]
    if not runs:
        return NotReady("failed", f"Held: it needs the output of `{name}`, which has not run yet.")
    last = next((run for run in reversed(runs) if run.status != "skipped"), runs[-1])
    if unfinished := _why_unfinished(last):
        return unfinished
    turns = [run.routine for run in state.runs if run.routine in (name, routine.name) and run.status != "locked"]
    is_settled = turns[-1] == name
    if (newest := state.newest_output(name)) is None:
        return NotReady("skipped", f"`{name}` has had nothing to say.", is_settled)
    newest = revalidated(local, state, newest, now)
    if newest.withdrawn:
        return NotReady("failed", f"Held: the output of `{name}` was withdrawn. {newest.withdrawn}")
    if newest.awaits_approval:
        return NotReady("awaiting-approval", f"The output of `{name}` awaits approval.")
    if (digest := local.current_digest(newest)) is None:
        return NotReady("failed", f"Held: the output of `{name}` was removed from the outbox.")
    if why := why_not_approved(local, newest, digest):
        return NotReady("failed", f"Held: the output of `{name}` cannot be used. {why}.")
    upstream = upstream_ref(newest, digest)
    if upstream == state.progress_of(routine.name).upstream and not again:
        return NotReady(
            "skipped", f"It has handled the newest output of `{name}`; `run --again` does so anew.", is_settled
        )
    return upstream


def _why_unfinished(last: RunRecord) -> NotReady | None:
    name = last.routine
    if last.status == "running":
        return NotReady("locked", f"`{name}` is at work.")
    if last.status in ("failed", "timed-out", "interrupted"):
        return NotReady("failed", f"Held: it needs the output of `{name}`, whose last run ended as {last.status}.")
    if last.status == "awaiting-approval" and last.approval_request is None:
        return NotReady("awaiting-approval", f"`{name}` waits for the approval of an earlier stage.")
    return None


def rewound(local: LocalRoutines, state: RoutineState, routine: str, now: datetime) -> RoutineState:
    """Move the checkpoints back for outputs that were withdrawn unused, so that the next run gets their items."""
    for run in reversed(state.runs_of(routine)):
        if run.rewind is None:
            continue
        run = revalidated(local, state, run, now)
        is_used = has_been_used(state, run)
        if run.withdrawn and run.rewind and not is_used:
            progress, taken = state.progress_of(routine), set(run.rewind.handled)
            handled = tuple(key for key in progress.handled if key not in taken)
            progress = progress.but(checkpoints=run.rewind.checkpoints, handled=handled)
            state = state.but(progress=state.progress | {routine: progress})
        if run.withdrawn or is_used:
            state = state.with_run(run.but(rewind=None))
    return state
