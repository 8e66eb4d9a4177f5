"""Say where each subject's job stands, for the terminal and the report."""

import shlex
from datetime import datetime

from routines.runner.budget import grant_for, spent_by
from routines.runner.local_routines import LocalRoutines
from routines.runner.retries import MOST_FAILURES
from routines.subjects.steps import Step, steps_of
from state.models.base import Model
from state.models.routine_state import RoutineState
from state.models.subject_job import SubjectJob

_MOST_PRESSING_FIRST = ("failed", "held", "undelivered", "awaiting-approval", "running", "sending", "ready")


class StageStatus(Model):
    routine: str
    status: str
    run_id: str | None = None


class JobOverview(Model):
    id: str
    subject: str
    mode: str
    routine: str
    """The chain's first stage."""
    stage: str
    status: str
    note: str = ""
    command: str = ""
    """What a person can type to move it on."""
    stages: tuple[StageStatus, ...] = ()
    """Empty while it is queued, and once it has ended."""
    cost: float = 0
    opened_at: datetime
    ended_at: datetime | None


def overviews(local: LocalRoutines, state: RoutineState, now: datetime) -> list[JobOverview]:
    """Describe the open jobs, oldest first, and then the ended ones, newest first."""
    started = state.started_jobs()
    ended = sorted((job for job in state.jobs if job.ending), key=lambda job: job.ended_at or now, reverse=True)
    return [_overview(local, state, job, now, has_started=job.id in started) for job in (*state.open_jobs(), *ended)]


def _overview(
    local: LocalRoutines, state: RoutineState, job: SubjectJob, now: datetime, *, has_started: bool
) -> JobOverview:
    runs = state.runs_of_job(job.id) if has_started else []
    first = local.catalog.routines.get(job.first_stage)
    overview = JobOverview(
        id=job.id,
        subject=job.subject,
        mode=job.mode or (first.mode if first else ""),
        routine=job.first_stage,
        stage=runs[-1].routine if runs else "" if job.ending else job.first_stage,
        status=job.ending or "queued",
        note=job.reason,
        cost=round(sum(spent_by(run) for run in runs if run.status != "running"), 6),
        opened_at=job.opened_at,
        ended_at=job.ended_at,
    )
    if job.ending:
        return overview
    if not has_started and first and first.for_each and first.enabled:
        return overview.but(note=grant_for(state, first, now).refusal)
    steps = steps_of(local, state, job, now)
    stages = tuple(StageStatus(routine=s.stage, status=s.status, run_id=s.run.run_id if s.run else None) for s in steps)
    step = next((step for status in _MOST_PRESSING_FIRST for step in steps if step.status == status), None)
    if step is None:
        return overview.but(status="done")  # The next command about routines stores that.
    note, command = _advice(local, state, job, step, now)
    return overview.but(stage=step.stage, status=step.status, stages=stages, note=note, command=command)


def _advice(local: LocalRoutines, state: RoutineState, job: SubjectJob, step: Step, now: datetime) -> tuple[str, str]:
    run, again = step.run, shlex.join(["dawnpatrol", "run", step.stage, f"--subject={job.subject}"])
    if step.status == "awaiting-approval" and run and run.approval_request:
        revision = f"Revision {run.revision}." if run.revision else ""
        return f"{revision} {run.approval_request.voided}".strip(), f"dawnpatrol approve {run.run_id}"
    if step.status in ("sending", "undelivered"):
        return "The next tick sends it." if step.status == "sending" else "A delivery failed.", "dawnpatrol deliver"
    if step.status not in ("ready", "failed"):
        return step.why_held, ""
    if step.tries.is_given_up:
        return f"It failed {MOST_FAILURES} times, so no tick tries again.", again
    routine = local.catalog.get(step.stage)
    if refusal := grant_for(state, routine, now).refusal:
        return refusal, ""
    if routine.for_each or routine.start or state.to_revise(step.stage, job.id):
        return "A later tick tries again." if step.tries.last else "The next tick runs it.", ""
    return ("It runs on its schedule.", "") if routine.schedule else ("It runs on an event or a request.", again)
