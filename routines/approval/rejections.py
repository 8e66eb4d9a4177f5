"""Reject an output. With a reason, its stage runs again a bounded number of times."""

from datetime import datetime

from gateways import clock
from gateways.errors import DawnpatrolError, UsageError
from gateways.secrets import redact
from routines.approval.approvals import ChangedError, one_of, refuse_routines
from routines.approval.validity import withdrawn
from routines.delivery.messages import with_notices
from routines.runner.context import RoutineContext
from routines.runner.edits_in_place import undo_edits
from routines.runner.local_routines import LocalRoutines
from routines.subjects.jobs import with_ended_job
from state.markup import printable
from state.models.approval import Rejection
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

LONGEST_REASON = 2000


def unsent_run(context: RoutineContext, name: str, subject: str | None = None) -> RunRecord:
    """Find a run that can still be rejected: one that awaits approval, or is approved or queued."""
    found = [run for run in context.state.runs if name in (run.run_id, run.routine) and _can_reject(context.state, run)]
    # An approved stage of another subject's job is not what a bare name means, while one awaits approval.
    awaiting = [run for run in found if run.job and run.awaits_approval and subject is None]
    if run := one_of(awaiting or found, subject):
        return run
    raise DawnpatrolError(f"Nothing of `{name}` waits to be approved or sent", "`dawnpatrol runs` lists the runs.")


def reject(context: RoutineContext, run_id: str, by: str, at: datetime, reason: str = "") -> RunRecord:
    refuse_routines()
    if len(reason) > LONGEST_REASON:
        raise UsageError(f"The reason has over {LONGEST_REASON:,} characters, so nothing was rejected", "Shorten it.")
    now, rejection = clock.now(), Rejection(by=by, at=at, reason=printable(redact(reason)).strip())
    context.store.update(lambda state: _rejected(context.local, state, run_id, rejection, now), f"Reject {run_id}")
    if (run := context.store.require(run_id)).rejection is None:
        cause = f"Run {run_id} was sent or withdrawn, or its job has ended, so it was not rejected"
        raise ChangedError(cause, "`dawnpatrol runs` lists the runs.")
    undo_edits(context.repository, context.local.outbox, run)
    return run


def what_follows(run: RunRecord) -> str:
    """Say what happens after a run's rejection."""
    if run.awaits_revision:
        return f"The next tick runs `{run.routine}` again, with the reason as feedback."
    is_used_up = run.rejection is not None and bool(run.rejection.reason)
    why = "It has had all of its `max_revisions`. " if is_used_up else ""
    return why + ("Its job has ended." if run.job else f"For a new output: dawnpatrol run {run.routine}")


def _can_reject(state: RoutineState, run: RunRecord) -> bool:
    if not run.has_output or run.delivery_status == "delivered" or (run.job and state.open_job(run.job) is None):
        return False
    is_queued = any(delivery.notice is None for delivery in run.pending)
    return run.rejection is None and (is_queued or (run.approval_request is not None and not run.withdrawn))


def _rejected(
    local: LocalRoutines, state: RoutineState, run_id: str, rejection: Rejection, now: datetime
) -> RoutineState:
    if (run := state.find(run_id)) is None or not _can_reject(state, run):
        return state
    said = f"It was rejected by {rejection.by}."
    is_revised = bool(rejection.reason) and run.revision < local.catalog.get(run.routine).max_revisions
    rejected = withdrawn(run, said).but(rejection=rejection.but(awaits_revision=is_revised))
    state = state.with_run(with_notices(run, rejected, local.report_to, now))
    if run.job and not is_revised:
        return with_ended_job(
            local, state, run.job, "rejected", f"`{run.routine}` was rejected by {rejection.by}.", now
        )
    return state
