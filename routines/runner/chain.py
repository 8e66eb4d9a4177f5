"""Decide whether the routine named by `after` has left an output to build on."""

from dataclasses import dataclass
from datetime import datetime

from routines.approval.validity import has_been_used, revalidated, upstream_ref, why_not_approved
from routines.runner.local_routines import LocalRoutines
from routines.runner.trigger import EVENT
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
    is_handled = upstream == state.progress_of(routine.name).upstream
    if is_handled and not again and state.to_revise(routine.name) is None:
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


def was_rejected(state: RoutineState, routine: str) -> bool:
    """Tell whether a person rejected a routine's newest output, so that a request for a run means a new one."""
    newest = state.newest_output(routine)
    return newest is not None and newest.rejection is not None


def rewound(local: LocalRoutines, state: RoutineState, routine: str, now: datetime, *, is_asked: bool) -> RoutineState:
    """Move the checkpoints back for outputs that were withdrawn unused, so that the next run gets their items.

    The items of a rejected output come again only for its revision, or for a request while it is the newest.
    """
    newest, to_revise = state.newest_output(routine), state.to_revise(routine)
    for run in reversed(state.runs_of(routine)):
        if run.rewind is None or run.lists_items:
            continue
        is_wanted = run.rejection is None or run == to_revise or (is_asked and run == newest)
        if not is_wanted and (run == newest or run.awaits_revision):
            continue
        run = revalidated(local, state, run, now)
        is_used = has_been_used(state, run)
        if run.withdrawn and run.rewind and is_wanted and not is_used:
            state = state.rewound_to(routine, run.rewind)
        if run.withdrawn or is_used:
            state = state.with_run(run.but(rewind=None))
    return state


def with_stale_waits_ended(local: LocalRoutines, state: RoutineState, now: datetime) -> RoutineState:
    """End as skipped the runs that met an unapproved upstream, once nothing waits for that approval any more."""
    for run in state.runs:
        if run.status != "awaiting-approval" or run.approval_request or run.routine not in local.catalog.routines:
            continue
        is_last = run == next(other for other in reversed(state.runs_of(run.routine)) if other.status != "locked")
        upstream = upstream_for(local, state, local.catalog.routines[run.routine], now, again=True)
        still_waits = isinstance(upstream, NotReady) and upstream.status == "awaiting-approval"
        # A tick takes an event's run up again, and knows it by this status.
        if not (is_last and (still_waits or run.trigger.startswith(EVENT))):
            state = state.with_run(run.but(status="skipped", reason="An earlier stage awaited approval at the time."))
    return state
