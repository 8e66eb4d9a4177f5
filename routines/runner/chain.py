"""`after`: whether the routine before this one has left something to build on."""

from dataclasses import dataclass
from datetime import datetime

from routines.approval.validity import basis_in, has_been_used, reviewed, why_not_approved
from routines.runner.context import RoutineContext
from state.config.routine import Routine
from state.models.routine_state import RoutineRun, RoutineState, RunStatus, UpstreamRef


@dataclass(frozen=True)
class NotReady:
    status: RunStatus
    """For a run that was asked for now."""
    reason: str
    is_settled: bool = False
    """The upstream has had its turn and left nothing. Until then, a fire stays due."""


def basis_for(
    desk: RoutineContext, book: RoutineState, routine: Routine, now: datetime, *, again: bool
) -> UpstreamRef | NotReady | None:
    if (name := routine.after) is None:
        return None
    runs = [run for run in book.runs_of(name) if run.status != "locked"]
    if not runs:
        return NotReady("failed", f"Held: it needs the output of `{name}`, which has not run yet.")
    last = next((run for run in reversed(runs) if run.status != "skipped"), runs[-1])
    if unfinished := _why_unfinished(last):
        return unfinished
    turns = [run.routine for run in book.runs if run.routine in (name, routine.name) and run.status != "locked"]
    is_settled = turns[-1] == name
    if (newest := book.newest_output(name)) is None:
        return NotReady("skipped", f"`{name}` has had nothing to say.", is_settled)
    newest = reviewed(desk, book, newest, now)
    if newest.withdrawn:
        return NotReady("failed", f"Held: the output of `{name}` was withdrawn. {newest.withdrawn}")
    if newest.awaits_approval:
        return NotReady("awaiting-approval", f"The output of `{name}` awaits approval.")
    if (digest := desk.digest_now(newest)) is None:
        return NotReady("failed", f"Held: the output of `{name}` was removed from the outbox.")
    if why := why_not_approved(desk, newest, digest):
        return NotReady("failed", f"Held: the output of `{name}` cannot be used. {why}.")
    basis = basis_in(newest, digest)
    if basis == book.progress_of(routine.name).basis and not again:
        return NotReady(
            "skipped", f"It has handled the newest output of `{name}`; `run --again` does so anew.", is_settled
        )
    return basis


def _why_unfinished(last: RoutineRun) -> NotReady | None:
    name = last.routine
    if last.status == "running":
        return NotReady("locked", f"`{name}` is at work.")
    if last.status in ("failed", "timed-out", "interrupted"):
        return NotReady("failed", f"Held: it needs the output of `{name}`, whose last run ended as {last.status}.")
    if last.status == "awaiting-approval" and last.hold is None:
        return NotReady("awaiting-approval", f"`{name}` waits for the approval of an earlier stage.")
    return None


def rewound(desk: RoutineContext, book: RoutineState, routine: str, now: datetime) -> RoutineState:
    """An output that is withdrawn before it has gone anywhere gives its items back, for the next run."""
    for run in reversed(book.runs_of(routine)):
        if run.rewind is None:
            continue
        run = reviewed(desk, book, run, now)
        is_used = has_been_used(book, run)
        if run.withdrawn and run.rewind and not is_used:
            progress, taken = book.progress_of(routine), set(run.rewind.handled)
            handled = tuple(key for key in progress.handled if key not in taken)
            progress = progress.but(checkpoints=run.rewind.checkpoints, handled=handled)
            book = book.but(progress=book.progress | {routine: progress})
        if run.withdrawn or is_used:
            book = book.recording(run.but(rewind=None))
    return book
