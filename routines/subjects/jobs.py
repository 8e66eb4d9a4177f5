"""Open subjects' jobs, and end each of them once."""

from dataclasses import replace
from datetime import datetime

from gateways import clock
from routines.approval.validity import revalidated, withdrawn
from routines.delivery.messages import with_notices
from routines.runner.context import RoutineContext
from routines.runner.local_routines import LocalRoutines
from routines.subjects.steps import steps_of
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.models.subject_job import JobEnding, NewSubject, SubjectJob


def with_opened_jobs(
    local: LocalRoutines, state: RoutineState, listing: RunRecord, subjects: tuple[NewSubject, ...], now: datetime
) -> RoutineState:
    stages = tuple(dict.fromkeys([listing.routine, *(r.name for r in local.catalog.stages_from(listing.routine))]))
    jobs = (
        SubjectJob(
            **dict(new),
            id=f"{listing.run_id}.{place}",
            stages=stages,
            listed_by=listing.run_id,
            place=place,
            opened_at=now,
        )
        for place, new in enumerate(subjects)
    )
    return state.but(jobs=(*state.jobs, *jobs))


def with_ended_job(
    local: LocalRoutines, state: RoutineState, job_id: str, ending: JobEnding, reason: str, now: datetime
) -> RoutineState:
    """End a job, and withdraw what it has yet to send or to have approved. One that has ended stays as it is."""
    if state.open_job(job_id) is None:
        return state
    for run in state.runs_of_job(job_id):
        if run.awaits_approval or any(delivery.carries == "output" for delivery in run.pending):
            state = state.with_run(with_notices(run, withdrawn(run, reason), local.report_to, now))
    ended = (job.but(ending=ending, ended_at=now, reason=reason) if job.id == job_id else job for job in state.jobs)
    return state.but(jobs=tuple(ended))


def with_item_given_back(local: LocalRoutines, state: RoutineState, job_id: str, now: datetime) -> RoutineState:
    """End a job whose saved item is gone. Unless it has sent something, the sources may then give the item again."""
    if (job := state.open_job(job_id)) is None:
        return state
    listing, reason = state.find(job.listed_by), "Its saved item is gone."
    has_sent = any(d.carries == "output" and d.attempts for run in state.runs_of_job(job_id) for d in run.deliveries)
    if listing and listing.rewind and not has_sent:
        state = state.rewound_to(job.first_stage, listing.rewind.but(handled=job.digests))
        # A later listing's job must not move the checkpoints past this item again.
        for later in state.runs_of(job.first_stage):
            if later.lists_items and later.rewind and later.started_at >= listing.started_at:
                state = state.with_run(later.but(rewind=listing.rewind))
        reason += " The next reading of the sources takes it again."
    return with_ended_job(local, state, job_id, "expired", reason, now)


def with_finished_jobs_ended(local: LocalRoutines, state: RoutineState, now: datetime) -> RoutineState:
    """End the jobs that have passed every stage. Files are not read: an edit after the last stage changes nothing."""
    stored_only, started = replace(local, home=""), state.started_jobs()
    for job in state.open_jobs():
        if job.id in started and all(step.is_finished for step in steps_of(stored_only, state, job, now)):
            state = with_ended_job(local, state, job.id, "done", "", now)
    return state


def with_jobs_reviewed(local: LocalRoutines, state: RoutineState, now: datetime) -> RoutineState:
    """End the finished jobs, and store what edits have voided or withdrawn in the others."""
    state = with_finished_jobs_ended(local, state, now)
    open_ids = {job.id for job in state.open_jobs()}
    for run in state.runs:
        if run.job in open_ids and (current := revalidated(local, state, run, now)) != run:
            state = state.with_run(current)
    return state


def review_jobs(context: RoutineContext) -> None:
    if context.state.open_jobs():
        now = clock.now()
        context.store.update(lambda state: with_jobs_reviewed(context.local, state, now), "Review the subjects' jobs")
