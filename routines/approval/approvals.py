"""Approve an output. That sends nothing: the queue checks the approval again, and sends."""

import os
from datetime import datetime

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from routines.approval.validity import revalidated
from routines.delivery.messages import with_notices, with_output_for
from routines.runner.chain import with_stale_waits_ended
from routines.runner.context import RoutineContext
from routines.runner.shell import RUN_VARIABLE
from routines.subjects.jobs import with_jobs_reviewed
from state.markup import first_few
from state.models.approval import Approval, ApprovalScope
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord


class ChangedError(DawnpatrolError):
    """The request is no longer the one that the person saw."""


def review_requests(context: RoutineContext) -> list[RunRecord]:
    """Bring every request up to date, and return the runs that await approval."""
    now = clock.now()

    def review(state: RoutineState) -> RoutineState:
        state = with_jobs_reviewed(context.local, state, now)
        newest = {run.routine: run for run in state.runs if run.has_output}.values()
        for run in state.runs:
            if (run.approval_request or run.upstream) and (run.awaits_approval or run.pending or run in newest):
                state = state.with_run(revalidated(context.local, state, run, now))
        return with_stale_waits_ended(context.local, state, now)

    context.store.update(review, "Review the approval requests")
    return [run for run in context.state.runs if run.awaits_approval]


def run_awaiting_approval(context: RoutineContext, name: str, subject: str | None = None) -> RunRecord:
    """Find a run that awaits approval, by its id, or by its routine's name for the newest."""
    waiting = review_requests(context)
    if found := one_of([run for run in waiting if name in (run.run_id, run.routine)], subject):
        context.catalog.get(found.routine)
        return found
    run = context.state.find(name) or context.state.newest_output(context.catalog.get(name).name)
    if run and run.withdrawn:
        remedy = "`dawnpatrol subjects` shows where its job stands." if run.job else f"Run `{run.routine}` again."
        raise DawnpatrolError(f"Run {run.run_id} was withdrawn. {run.withdrawn}", remedy)
    if run and run.approval:
        raise DawnpatrolError(f"Run {run.run_id} is approved already", "`dawnpatrol deliver` sends what is approved.")
    raise DawnpatrolError(f"Nothing of `{name}` awaits approval", "`dawnpatrol approve` lists what does.")


def one_of(runs: list[RunRecord], subject: str | None) -> RunRecord | None:
    """Return the newest of these runs, for one subject if given. Raises if they are of several subjects' jobs."""
    runs = [run for run in runs if subject in (None, run.subject)]
    if len(subjects := list({run.job: run.subject for run in runs}.values())) > 1:
        cause = f"`{runs[0].routine}` has outputs for {len(subjects)} subjects: {first_few(subjects)}"
        raise UsageError(cause, "Add --subject, or give a run's id.")
    return runs[-1] if runs else None


def approve(context: RoutineContext, run_id: str, seen: ApprovalScope, by: str, at: datetime) -> RunRecord:
    """Store an approval. `seen` is the request as the person had it before them."""
    refuse_routines()
    if (known := context.state.find(run_id)) and known.artifact:
        context.output_of(known)  # Raises if it is gone or altered.
    now = clock.now()

    def approved(state: RoutineState, run: RunRecord) -> RunRecord:
        run = revalidated(context.local, state, run, now)
        if not run.awaits_approval or run.approval_request is None or run.approval_request.scope != seen:
            return run
        request = run.approval_request.but(approval=Approval(scope=seen, by=by, at=at), voided="")
        queued = with_output_for(run.but(approval_request=request), context.catalog.get(run.routine).deliver)
        return with_notices(run, queued, context.local.report_to, now)

    run = context.store.update_run(run_id, approved, "Approve")
    if not (run.approval and run.approval.scope == seen):
        raise ChangedError(f"Run {run_id} changed just now, so it was not approved", "Read it again first.")
    context.store.update(lambda state: with_stale_waits_ended(context.local, state, now), f"End the waits for {run_id}")
    return run


def refuse_routines() -> None:
    if RUN_VARIABLE in os.environ:
        raise UsageError(
            "A routine's own commands cannot approve or reject, or cancel a job", "A person does that, in a terminal."
        )
