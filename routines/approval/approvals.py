"""Approve or reject an output. That sends nothing: the queue checks the approval again, and sends."""

import os
from datetime import datetime

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.approval.validity import revalidated, withdrawn
from routines.delivery.messages import with_output_for
from routines.runner.context import RoutineContext
from routines.runner.shell import RUN_VARIABLE
from state.models.approval import Approval, ApprovalScope
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord


class ChangedError(DawnpatrolError):
    """The request is no longer the one that the person saw."""


def review_requests(context: RoutineContext) -> list[RunRecord]:
    """Bring every request up to date, and return the runs that await approval."""
    now = clock.now()

    def review(state: RoutineState) -> RoutineState:
        newest = {run.routine: run for run in state.runs if run.has_output}.values()
        for run in state.runs:
            if (run.approval_request or run.upstream) and (run.awaits_approval or run.pending or run in newest):
                state = state.with_run(revalidated(context.local, state, run, now))
        return state

    context.store.update(review, "Review the approval requests")
    return [run for run in context.state.runs if run.awaits_approval]


def run_awaiting_approval(context: RoutineContext, name: str) -> RunRecord:
    """Find a run that awaits approval, by its id, or by its routine's name for the newest."""
    waiting = review_requests(context)
    if found := [run for run in waiting if name in (run.run_id, run.routine)]:
        context.catalog.get(found[-1].routine)
        return found[-1]
    run = context.state.find(name) or context.state.newest_output(context.catalog.get(name).name)
    if run and run.withdrawn:
        raise DawnpatrolError(f"Run {run.run_id} was withdrawn. {run.withdrawn}", f"Run `{run.routine}` again.")
    if run and run.approval:
        raise DawnpatrolError(f"Run {run.run_id} is approved already", "`dawnpatrol deliver` sends what is approved.")
    raise DawnpatrolError(f"Nothing of `{name}` awaits approval", "`dawnpatrol approve` lists what does.")


def unsent_run(context: RoutineContext, name: str) -> RunRecord:
    """Find a run that can still be rejected: one that awaits approval, or is approved or queued."""
    named = [run for run in context.state.runs if name in (run.run_id, run.routine) and run.has_output]
    unsent = [run for run in named if run.delivery_status != "delivered"]
    if found := [run for run in unsent if run.pending or (run.approval_request and not run.withdrawn)]:
        return found[-1]
    raise DawnpatrolError(f"Nothing of `{name}` waits to be approved or sent", "`dawnpatrol runs` lists the runs.")


def approve(context: RoutineContext, run_id: str, seen: ApprovalScope, by: str, at: datetime) -> RunRecord:
    """Store an approval. `seen` is the request as the person had it before them."""
    _refuse_routines()
    if (known := context.state.find(run_id)) and known.artifact:
        context.output_of(known)  # Raises if it is gone or altered.
    now = clock.now()

    def approved(state: RoutineState, run: RunRecord) -> RunRecord:
        run = revalidated(context.local, state, run, now)
        if not run.awaits_approval or run.approval_request is None or run.approval_request.scope != seen:
            return run
        request = run.approval_request.but(approval=Approval(scope=seen, by=by, at=at), voided="")
        return with_output_for(run.but(approval_request=request), context.catalog.get(run.routine).deliver)

    run = context.store.update_run(run_id, approved, "Approve")
    if not (run.approval and run.approval.scope == seen):
        raise ChangedError(f"Run {run_id} changed just now, so it was not approved", "Read it again first.")
    return run


def reject(context: RoutineContext, run_id: str, by: str) -> RunRecord:
    _refuse_routines()
    return context.store.update_run(
        run_id, lambda _, run: withdrawn(run, f"It was rejected by {by}.").but(rewind=None), "Reject"
    )


def _refuse_routines() -> None:
    if RUN_VARIABLE in os.environ:
        raise UsageError("A routine's own commands cannot approve or reject", "A person does that, in a terminal.")
