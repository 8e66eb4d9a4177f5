"""Work out where a subject's job stands at each stage. That follows from its runs, so it is never stored."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from routines.approval.validity import revalidated, upstream_ref, why_not_approved
from routines.runner.local_routines import LocalRoutines
from routines.runner.retries import Tries, tries_at
from state.config.routine import Routine
from state.config.routine_files import path_of
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, UpstreamRef
from state.models.subject_job import SubjectJob

StepStatus = Literal[
    "waiting", "ready", "running", "awaiting-approval", "sending", "undelivered", "failed", "held", "passed", "silent"
]
"""`waiting` is for an earlier stage. After `silent`, the later stages have nothing to do."""


@dataclass(frozen=True)
class Step:
    stage: str
    status: StepStatus
    run: RunRecord | None = None
    """The stage's last for this job."""
    upstream: UpstreamRef | None = None
    """What a run would be built on."""
    tries: Tries = field(default_factory=Tries)
    why_held: str = ""

    @property
    def is_finished(self) -> bool:
        return self.status in ("passed", "silent")

    def may_start(self, now: datetime, *, is_asked: bool) -> bool:
        return self.status in ("ready", "failed") and (is_asked or self.tries.may_follow(now))


def steps_of(local: LocalRoutines, state: RoutineState, job: SubjectJob, now: datetime) -> list[Step]:
    """Return an open job's steps, each after the one that it builds on."""
    catalog, steps = local.catalog, dict[str, Step]()
    if not catalog.has_jobs(job.first_stage):
        return [Step(job.first_stage, "held", why_held=f"{path_of(job.first_stage)} is wrong, or lacks `for_each`.")]
    for routine in catalog.stages_from(job.first_stage):
        steps[routine.name] = _step(local, state, job, routine, steps.get(routine.after or ""), now)
    # A broken file does not say what it comes after. Unless it has run by itself, the job does not end without it.
    may_be_left = catalog.broken if all(step.is_finished for step in steps.values()) else {}
    unknown = (name for name in may_be_left if all(run.job for run in state.runs_of(name) if run.attempts))
    lacking = dict.fromkeys(name for name in (*job.stages, *unknown) if name not in catalog.routines)
    return [
        *steps.values(),
        *(Step(name, "held", why_held=f"{path_of(name)} is missing or wrong.") for name in lacking),
    ]


def ready_steps(
    local: LocalRoutines, state: RoutineState, routine: Routine, now: datetime, *, is_asked: bool
) -> dict[str, Step]:
    """Return the jobs that a stage may run for on this machine now, oldest first, each with its step."""
    first = local.catalog.first_stage(routine.name)
    jobs, started = state.open_jobs(first.name), state.started_jobs()
    in_flight = [job for job in jobs if job.id in started]
    candidates = [job for job in in_flight if local.can_read(state.find(job.listed_by))]
    if routine.for_each:
        candidates += _next_in_queue(local, state, jobs, first.max_jobs - len(in_flight))
    return {
        job.id: step
        for job in candidates
        for step in steps_of(local, state, job, now)
        if step.stage == routine.name and step.may_start(now, is_asked=is_asked)
    }


def _next_in_queue(local: LocalRoutines, state: RoutineState, jobs: list[SubjectJob], room: int) -> list[SubjectJob]:
    """Choose the oldest jobs that have not started. One whose subject has an earlier open job waits for that."""
    started, subjects, chosen = state.started_jobs(), set[str](), list[SubjectJob]()
    for job in jobs:
        is_next = len(chosen) < room and job.id not in started and job.subject not in subjects
        if is_next and local.can_read(state.find(job.listed_by)):
            chosen.append(job)
        subjects.add(job.subject)
    return chosen


def _step(
    local: LocalRoutines, state: RoutineState, job: SubjectJob, routine: Routine, before: Step | None, now: datetime
) -> Step:
    name, upstream, why_held = routine.name, None, "" if routine.enabled else "It has `enabled: false`."
    runs = [run for run in state.runs_of(name) if run.job == job.id and run.status != "locked"]
    last = revalidated(local, state, runs[-1], now) if runs else None
    if last and last.status == "running":
        return Step(name, "running", last)
    if before and (before.run is None or before.status not in ("passed", "sending", "undelivered")):
        return Step(name, "silent" if before.status == "silent" else "waiting")
    if last and last.has_output and not last.withdrawn:
        return Step(name, _status_of_output(last), last)
    if before and before.run:
        if (digest := local.current_digest(before.run)) is None:
            return Step(name, "held", last, why_held=f"The output of `{before.stage}` was removed from the outbox.")
        upstream = upstream_ref(before.run, digest)
        if last and last.upstream and last.upstream.run_id == upstream.run_id and not local.knows_edits(before.run):
            upstream = last.upstream
        if why := why_not_approved(local, before.run, digest):
            why_held = f"The output of `{before.stage}` cannot be used. {why}."
    if last and last.status == "silent" and last.upstream == upstream:
        return Step(name, "silent", last)
    if why_held:
        return Step(name, "held", last, why_held=why_held)
    tries = tries_at(runs, upstream, state.to_revise(name, job.id))
    return Step(name, "failed" if tries.failures else "ready", last, upstream, tries)


def _status_of_output(run: RunRecord) -> StepStatus:
    if run.awaits_approval:
        return "awaiting-approval"
    if unsent := [delivery for delivery in run.pending if delivery.carries == "output"]:
        return "undelivered" if any(delivery.error for delivery in unsent) else "sending"
    return "passed"
