"""Cancel subjects' jobs at a person's word."""

from collections.abc import Sequence

from gateways import clock
from gateways.errors import UsageError
from routines.approval.approvals import refuse_routines
from routines.runner.context import RoutineContext
from routines.subjects.jobs import with_ended_job
from state.markup import first_few
from state.models.routine_state import RoutineState
from state.models.subject_job import SubjectJob


def cancel_jobs(context: RoutineContext, names: Sequence[str], first_stage: str | None) -> list[SubjectJob]:
    """Cancel the jobs with these subjects or ids, all or none. Their items stay handled."""
    if not names:
        return []
    refuse_routines()
    ids = [_job_meant(context.state, name, first_stage).id for name in names]
    now, by = clock.now(), context.workspace.within(60).require_checkout().user()

    def cancelled(state: RoutineState) -> RoutineState:
        for job_id in ids:
            state = with_ended_job(context.local, state, job_id, "cancelled", f"Its job was cancelled by {by}.", now)
        return state

    context.store.update(cancelled, f"Cancel {first_few(ids)}")
    return [job for job in context.state.jobs if job.id in ids and job.ending == "cancelled"]


def _job_meant(state: RoutineState, name: str, first_stage: str | None) -> SubjectJob:
    found = [job for job in state.open_jobs(first_stage) if name in (job.id, job.subject)]
    if len(found) > 1:
        choices = first_few([f"{job.id} (in {job.first_stage})" for job in found])
        raise UsageError(f"{name!r} has {len(found)} open jobs, so none was cancelled", f"Give one's id: {choices}.")
    if not found:
        raise UsageError(f"{name!r} has no open job, so none was cancelled", "`dawnpatrol subjects` lists them.")
    return found[0]
