"""Start one round's runs. The stored state is the lock here, since each workflow run has machines of its own."""

import time
from dataclasses import replace
from datetime import timedelta

from gateways import clock
from gateways.clock import Deadline
from routines.actions.collect import collect_earlier
from routines.actions.context import ActionsJobContext
from routines.actions.job_report import JobReport
from routines.actions.layout import most_runs_in_a_job
from routines.runner.approved_first import why_approved_work_goes_first
from routines.runner.chain import NotReady, upstream_for
from routines.runner.inputs import RunInput
from routines.runner.ready import for_each_job, ready_triggers
from routines.runner.stages import waits_for_upstream
from routines.runner.start import lock_is_held, record_as_not_run, start_run
from routines.runner.tick import trigger_for
from routines.runner.trigger import READY, RunTrigger, Waiting
from routines.subjects.jobs import review_jobs
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, new_run_id

_SECONDS_IN_QUEUES = 6 * 3600
"""Generous, since a run whose workflow has ended is ended at once."""
_LONGEST_WAIT_SECONDS, _POLL_SECONDS = 1800, 15


def start_round(job: ActionsJobContext, number: int) -> JobReport:
    review_jobs(job.context)
    wanted, report = _wanted(job, range(number, number + 1))
    # The delivering job waits for all of the round, whose jobs may have to take turns.
    grace = timedelta(seconds=_SECONDS_IN_QUEUES + sum(routine.timeout for routine, _ in wanted))
    patience = Deadline(min(max((routine.timeout for routine, _ in wanted), default=0), _LONGEST_WAIT_SECONDS))
    while wanted:
        # Nothing is started while anything waits, or two workflow runs could each hold what the other needs.
        if (may_wait := patience.remaining > 0) and any(_is_worth_waiting(job, *pair) for pair in wanted):
            time.sleep(min(_POLL_SECONDS, patience.remaining))
            job.context.store.refresh()
            report += collect_earlier(job.context, job.workflow_run)
        else:
            tries = [(pair, _try_to_start(job, *pair, grace, may_wait=may_wait)) for pair in wanted]
            report = sum((outcome for _, outcome in tries if outcome), report)
            wanted = [pair for pair, outcome in tries if outcome is None]
    if report.started:
        return report + JobReport(has_more=True)
    last = max((slot.round for slot in job.layout.values()), default=0)
    later, waiting = _wanted(job, range(number + 1, last + 1))
    return report + waiting + JobReport(has_more=bool(later))


def _wanted(job: ActionsJobContext, rounds: range) -> tuple[list[tuple[Routine, RunTrigger]], JobReport]:
    """Return the runs of these rounds that should start now, and a report of those that are due and must wait."""
    wanted, waiting = [], {}
    for name, routine in job.routines.items():
        is_its_round = job.layout[name].round in rounds
        triggers: list[RunTrigger] = []
        # A `for_each` routine's schedule, event or request is for the listing of its items, in the first round.
        if (1 in rounds if routine.for_each else is_its_round) and (trigger := _trigger(job, routine)):
            if trigger.due and not (job.event.is_tick or routine.after):
                pass  # No approval can have held it up, and its schedule starts a workflow run of its own.
            elif trigger.due and (reason := _why_it_waits(job, routine)):
                waiting[name] = reason
            else:
                triggers = for_each_job(job.context.local, job.context.state, routine, trigger, clock.now())
        if is_its_round and not triggers:
            ready = replace(RunTrigger() if job.event.request == name else READY, workflow_run=job.workflow_run)
            triggers = ready_triggers(job.context.local, job.context.state, routine, ready, clock.now())
        wanted += [(routine, each) for each in triggers[: most_runs_in_a_job(job.context.catalog, routine)]]
    return wanted, JobReport(waiting=waiting)


def _trigger(job: ActionsJobContext, routine: Routine) -> RunTrigger | None:
    if job.event.request == routine.name:
        return RunTrigger(workflow_run=job.workflow_run)
    event = job.event.event_for(routine)
    may_run = event or job.event.is_tick or job.event.approves
    if may_run and (trigger := trigger_for(job.context.state, routine, event, clock.now())):
        return replace(trigger, workflow_run=job.workflow_run)
    return None


def _why_it_waits(job: ActionsJobContext, routine: Routine) -> str | None:
    if job.context.catalog.has_jobs(routine.name):
        return None
    if reason := _why_approved_work_goes_first(job, routine):
        return reason
    before = job.routines.get(routine.after or "")
    # One that ran in this workflow run may be due again already, and would hold this one up for good.
    is_before_due = before and all(run.routine != before.name for run in job.own_runs) and _trigger(job, before)
    if before and is_before_due and not _why_approved_work_goes_first(job, before):
        return waits_for_upstream(routine)
    upstream = upstream_for(job.context.local, job.context.state, routine, clock.now(), again=False)
    return upstream.reason if isinstance(upstream, NotReady) and not upstream.is_settled else None


def _why_approved_work_goes_first(job: ActionsJobContext, routine: Routine) -> str | None:
    def is_due(stage: Routine) -> bool:
        return stage.name in job.routines and _trigger(job, stage) is not None

    return why_approved_work_goes_first(job.context.local, job.context.state, routine, clock.now(), is_due)


def _try_to_start(
    job: ActionsJobContext, routine: Routine, trigger: RunTrigger, grace: timedelta, *, may_wait: bool
) -> JobReport | None:
    """Start one run. Returns None if another workflow run took its lock just now, and is worth waiting for."""

    def obstacle(state: RoutineState) -> str | None:
        return lock_is_held(routine) if _lock_holders(job, state, routine) else None

    run_id = new_run_id(clock.now())
    result = start_run(job.context, routine, trigger, run_id, grace, obstacle)
    if isinstance(result, RunInput):
        return JobReport(started=(result,))
    if isinstance(result, Waiting):
        if may_wait and _is_worth_waiting(job, routine, trigger):
            return None
        if trigger.may_wait:
            return JobReport(waiting={routine.name: result.reason})
        record_as_not_run(job.context, routine, trigger, run_id, result)
    return JobReport(ended=(run_id,))


def _is_worth_waiting(job: ActionsJobContext, routine: Routine, trigger: RunTrigger) -> bool:
    """Tell whether to wait for another workflow run's lock. A routine that outlasts its interval is not waited for."""
    others = [run for run in _lock_holders(job, job.context.state, routine) if run.workflow_run != job.workflow_run]
    is_behind_itself = trigger.due and any(run.routine == routine.name and run.due_at for run in others)
    return bool(others) and not is_behind_itself


def _lock_holders(job: ActionsJobContext, state: RoutineState, routine: Routine) -> list[RunRecord]:
    """Return the runs that hold a routine's lock, except those that this workflow already puts in line with it."""
    sharing = {name for name, other in job.context.catalog.routines.items() if other.lock_name == routine.lock_name}
    in_line = {name for name, slot in job.layout.items() if slot.lock == job.layout[routine.name].lock}
    running = (run for run in state.runs if run.status == "running" and run.routine in sharing)
    return [run for run in running if run.workflow_run != job.workflow_run or run.routine not in in_line]
