"""Find the runs that need no schedule: a subject's next stage, a stage with `start: ready`, and a revision."""

from dataclasses import replace
from datetime import datetime

from routines.runner.chain import NotReady, upstream_for
from routines.runner.local_routines import LocalRoutines
from routines.runner.retries import tries_at
from routines.runner.trigger import RunTrigger, why_turned_off
from routines.subjects.steps import ready_steps
from state.config.routine import Routine
from state.models.routine_state import RoutineState


def ready_triggers(
    local: LocalRoutines, state: RoutineState, routine: Routine, ready: RunTrigger, now: datetime
) -> list[RunTrigger]:
    """Return a copy of `ready` for each run of a routine that may start now."""
    if why_turned_off(routine):
        return []
    if not local.catalog.has_jobs(routine.name):
        return [ready] if is_ready(local, state, routine, now) else []
    starts_itself = routine.for_each or routine.start
    triggers = _job_triggers(local, state, routine, ready, now)
    return [trigger for trigger in triggers if starts_itself or state.to_revise(routine.name, trigger.job)]


def for_each_job(
    local: LocalRoutines, state: RoutineState, routine: Routine, trigger: RunTrigger, now: datetime
) -> list[RunTrigger]:
    """Turn a schedule, event or request into one trigger for each job that is ready. Without one, it stays as it is."""
    lists_items = routine.for_each and trigger.subject is None
    if lists_items or not local.catalog.has_jobs(routine.name) or why_turned_off(routine):
        return [trigger]
    triggers = _job_triggers(local, state, routine, trigger, now)
    # Only the last moves the schedule's cursor, so the stage stays due if the heartbeat dies half-way.
    due = trigger.due and replace(trigger.due, cursor=None)
    return [*(replace(early, due=due) for early in triggers[:-1]), *triggers[-1:]] or [trigger]


def is_ready(local: LocalRoutines, state: RoutineState, routine: Routine, now: datetime) -> bool:
    """Tell whether a routine without jobs has an input that it starts on unasked, on this machine."""
    rejected, runs = state.to_revise(routine.name), state.runs_of(routine.name)
    if not (routine.start or (rejected and rejected.home == local.home)) or any(r.status == "running" for r in runs):
        return False
    upstream = upstream_for(local, state, routine, now, again=False)
    if isinstance(upstream, NotReady) or (upstream and not local.can_read(state.find(upstream.run_id))):
        return False
    return tries_at(runs, upstream, rejected).may_follow(now)


def _job_triggers(
    local: LocalRoutines, state: RoutineState, routine: Routine, trigger: RunTrigger, now: datetime
) -> list[RunTrigger]:
    ready = ready_steps(local, state, routine, now, is_asked=trigger.is_asked)
    jobs = (job for job in state.jobs if job.id in ready and trigger.subject in (None, job.subject))
    return [replace(trigger, job=job.id) for job in jobs]
