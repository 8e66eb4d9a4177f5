"""`after`: whether the routine before this one has left something to build on."""

from dataclasses import dataclass
from datetime import datetime

from routines.runner.desk import Desk
from routines.runner.standing import basis_in, reviewed
from state.logbook import Basis, Logbook, RunStatus
from state.routine import Routine


@dataclass(frozen=True)
class NotReady:
    status: RunStatus
    """For a run that was asked for now. A scheduled one waits instead, unless this is `skipped`."""
    reason: str


def basis_for(desk: Desk, book: Logbook, routine: Routine, now: datetime, *, again: bool) -> Basis | NotReady | None:
    if (name := routine.after) is None:
        return None
    runs = [run for run in book.runs_of(name) if run.status != "locked"]
    if not runs:
        return NotReady("failed", f"Held: it needs the output of `{name}`, which has not run yet.")
    last = next((run for run in reversed(runs) if run.status != "skipped"), runs[-1])
    if last.status == "running":
        return NotReady("locked", f"`{name}` is at work.")
    if last.status in ("failed", "timed-out", "interrupted"):
        return NotReady("failed", f"Held: it needs the output of `{name}`, whose last run ended as {last.status}.")
    if (newest := book.newest_output(name)) is None:
        return NotReady("skipped", f"`{name}` has had nothing to say.")
    newest = reviewed(desk, book, newest, now)
    if newest.withdrawn:
        return NotReady("failed", f"Held: the output of `{name}` was withdrawn. {newest.withdrawn}")
    if newest.awaits_approval:
        return NotReady("awaiting-approval", f"The output of `{name}` awaits approval.")
    if (digest := desk.digest_now(newest)) is None:
        return NotReady("failed", f"Held: the output of `{name}` was removed from the outbox.")
    basis = basis_in(newest, digest)
    if basis == book.progress_of(routine.name).basis and not again:
        return NotReady("skipped", f"It has handled the newest output of `{name}`; `run --again` does so anew.")
    return basis
