"""A person's word on an output. Approved is not sent: the queue checks the approval again, and sends."""

import os
from datetime import datetime

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.approval.validity import reviewed, withdrawn
from routines.delivery.messages import with_output_for
from routines.runner.context import RoutineContext
from routines.runner.shell import RUN_VARIABLE
from state.models.routine_state import Approval, ApprovalScope, RoutineRun, RoutineState


class ChangedError(DawnpatrolError):
    """The offer is no longer the one that was seen."""


def review_holds(desk: RoutineContext) -> list[RoutineRun]:
    """The runs that await approval, once every change since has been taken into account."""
    now = clock.now()

    def review(book: RoutineState) -> RoutineState:
        newest = {run.routine: run for run in book.runs if run.has_output}.values()
        for run in book.runs:
            if (run.hold or run.basis) and (run.awaits_approval or run.pending or run in newest):
                book = book.recording(reviewed(desk, book, run, now))
        return book

    desk.update(review, "Review the outputs that are held")
    return [run for run in desk.book.runs if run.awaits_approval]


def held_run(desk: RoutineContext, name: str) -> RoutineRun:
    """`name` is a run's id, or a routine's name for the newest of its runs that await approval."""
    waiting = review_holds(desk)
    if found := [run for run in waiting if name in (run.run_id, run.routine)]:
        desk.catalog.get(found[-1].routine)
        return found[-1]
    run = desk.book.find(name) or desk.book.newest_output(desk.catalog.get(name).name)
    if run and run.withdrawn:
        raise DawnpatrolError(f"Run {run.run_id} was withdrawn. {run.withdrawn}", f"Run `{run.routine}` again.")
    if run and run.hold and run.hold.approval:
        raise DawnpatrolError(f"Run {run.run_id} is approved already", "`dawnpatrol deliver` sends what is approved.")
    raise DawnpatrolError(f"Nothing of `{name}` awaits approval", "`dawnpatrol approve` lists what does.")


def unsent_run(desk: RoutineContext, name: str) -> RoutineRun:
    """Like `held_run`, but one that is approved or queued can still be stopped."""
    unsent = [run for run in desk.book.runs if name in (run.run_id, run.routine) and run.has_output]
    if found := [
        run for run in unsent if run.delivery != "delivered" and (run.pending or (run.hold and not run.withdrawn))
    ]:
        return found[-1]
    raise DawnpatrolError(f"Nothing of `{name}` waits to be approved or sent", "`dawnpatrol runs` lists the runs.")


def approve(desk: RoutineContext, run_id: str, seen: ApprovalScope, by: str, at: datetime) -> RoutineRun:
    """`seen` is the offer that the person had before them."""
    _refuse_routines()
    if (known := desk.book.find(run_id)) and known.artifact:
        desk.output_of(known)  # Raises if it is gone or altered.
    now = clock.now()

    def approved(book: RoutineState, run: RoutineRun) -> RoutineRun:
        run = reviewed(desk, book, run, now)
        if not run.awaits_approval or run.hold is None or run.hold.offer != seen:
            return run
        hold = run.hold.but(approval=Approval(terms=seen, by=by, at=at), voided="")
        return with_output_for(run.but(hold=hold), desk.catalog.get(run.routine).deliver)

    run = desk.amend(run_id, approved, "Approve")
    if not (run.hold and run.hold.approval and run.hold.approval.terms == seen):
        raise ChangedError(f"Run {run_id} changed just now, so it was not approved", "Read it again first.")
    return run


def reject(desk: RoutineContext, run_id: str, by: str) -> RoutineRun:
    _refuse_routines()
    return desk.amend(run_id, lambda _, run: withdrawn(run, f"It was rejected by {by}.").but(rewind=None), "Reject")


def _refuse_routines() -> None:
    if RUN_VARIABLE in os.environ:
        raise UsageError("A routine's own commands cannot approve or reject", "A person does that, in a terminal.")
