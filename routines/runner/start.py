"""Put a run on the record before it has any effect, or say why it must wait."""

import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.files import decode
from gateways.github_errors import GitHubError
from routines.core.job_files import digest_of
from routines.runner.budget import RoutineGrant, grant_for
from routines.runner.chain import NotReady, rewound, upstream_for, was_rejected
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run, with_ended_run
from routines.runner.github_sources import with_github_items
from routines.runner.inputs import RunInput, RunResult, Upstream
from routines.runner.local_routines import LocalRoutines
from routines.runner.ready import is_ready
from routines.runner.strangers import editor_without_trust, item_for
from routines.runner.trigger import RunTrigger, Waiting, why_turned_off
from routines.subjects.items import ItemGoneError, read_item
from routines.subjects.jobs import with_item_given_back, with_jobs_reviewed
from routines.subjects.steps import ready_steps
from state.config.catalog import open_to_strangers
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import Progress, RunRecord, UpstreamRef
from state.models.subject_job import MOST_OPEN_JOBS

log = logging.getLogger(__name__)

_GRACE = timedelta(minutes=10)
_TAKEN = Waiting("Another heartbeat took this run.")


def start_run(
    context: RoutineContext,
    routine: Routine,
    trigger: RunTrigger,
    run_id: str,
    grace: timedelta = _GRACE,
    obstacle: Callable[[RoutineState], str | None] = lambda state: None,
) -> RunInput | RunRecord | Waiting:
    """Store a run as running and return its input, or return a run that ended at once.

    After its time-out and `grace`, any machine may end it as interrupted. `obstacle` is asked on the very state that
    the run is written to, which makes it a lock across machines.
    """
    now, due, local = clock.now(), trigger.due, context.local
    outcome: Waiting | RoutineGrant = _TAKEN

    def started(state: RoutineState) -> RoutineState:
        nonlocal outcome
        cursor = state.cursors.get(due.cursor) if due and due.cursor else None
        if due and cursor and cursor.at >= due.due_at:
            outcome = _TAKEN
        elif reason := obstacle(state):
            outcome = Waiting(reason)
        else:
            run = _new_run(local, state, routine, trigger, run_id, now)
            state, outcome = _with_started(local, state, routine, trigger, run, grace)
        if due and due.cursor and cursor and not isinstance(outcome, Waiting):
            state = state.but(cursors=state.cursors | {due.cursor: cursor.but(at=now)})
        return state

    read_once = cache(partial(read_upstream, context))
    if due and isinstance(ref := upstream_for(local, context.state, routine, now, again=False), UpstreamRef):
        try:
            read_once(ref)
        except DawnpatrolError as error:
            # A scheduled run stays due while GitHub cannot give the upstream's artifact.
            if isinstance(error, GitHubError):
                return Waiting(str(error))
    context.store.update(started, f"Begin {run_id}")
    run = context.state.find(run_id)
    if run is None or run.status != "running":
        return run or (outcome if isinstance(outcome, Waiting) else _TAKEN)
    if event := context.catalog.strangers_event(routine):
        log.warning("%s", open_to_strangers(routine, event))
    refusal = outcome.refusal if isinstance(outcome, RoutineGrant) else ""
    try:
        upstream = read_once(run.upstream) if run.upstream else None
        run_input = _input_of(context, routine, run).but(upstream=upstream, event=trigger.event, refusal=refusal)
    except DawnpatrolError as error:
        return _end_without_input(context, run, error)
    return with_github_items(context, routine, run_input)


def lock_is_held(routine: Routine) -> str:
    return f"Another run holds the lock `{routine.lock_name}`."


def record_as_not_run(
    context: RoutineContext, routine: Routine, trigger: RunTrigger, run_id: str, why: Waiting
) -> RunRecord:
    """Store a run that could neither start nor wait."""
    now, errors = clock.now(), (why.reason,) if why.status == "failed" else ()
    run = _new_run(context.local, context.state, routine, trigger, run_id, now)
    run = run.but(status=why.status, reason=why.reason, errors=errors)
    context.store.update(lambda state: with_ended_run(context.local, state, run, now), f"End {run_id}: {why.status}")
    return run


def _with_started(
    local: LocalRoutines, state: RoutineState, routine: Routine, trigger: RunTrigger, run: RunRecord, grace: timedelta
) -> tuple[RoutineState, Waiting | RoutineGrant]:
    """Return the state with a new run and what that may spend, or without it and why it waits."""
    now = run.started_at
    if run.job:
        state = with_jobs_reviewed(local, state, now)
    upstream = _upstream_or_why_not(local, state, routine, trigger, now)
    if isinstance(upstream, Waiting):
        return state, upstream
    if isinstance(upstream, NotReady):
        return with_ended_run(local, state, _not_run(run, upstream, trigger), now), RoutineGrant()
    grant = RoutineGrant() if run.lists_items else grant_for(state, routine, now, trigger.dollars_left(state))
    if grant.refusal and (run.job or trigger.is_ready):
        # Its input keeps, so a spent budget is no failure of it.
        return state, Waiting(grant.refusal, "failed")
    if run.job is None:
        state = rewound(local, state, routine.name, now, is_asked=trigger.is_asked)
    if not run.lists_items and (rejected := state.to_revise(routine.name, run.job)):
        run = run.but(revises=rejected.run_id, revision=rejected.revision + 1)
    deadline = now + timedelta(seconds=routine.timeout) + grace
    return state.with_run(run.but(upstream=upstream, granted=grant.dollars, deadline=deadline)), grant


def _upstream_or_why_not(
    local: LocalRoutines, state: RoutineState, routine: Routine, trigger: RunTrigger, now: datetime
) -> UpstreamRef | NotReady | Waiting | None:
    if reason := why_turned_off(routine):
        return Waiting(reason, "skipped") if trigger.job or trigger.is_ready else NotReady("skipped", reason)
    if trigger.job:
        step = ready_steps(local, state, routine, now, is_asked=trigger.is_asked).get(trigger.job)
        return step.upstream if step else _TAKEN
    if local.catalog.has_jobs(routine.name) and not _lists_items(routine, trigger):
        return NotReady("skipped", "No subject is ready for it. `dawnpatrol subjects` shows where each stands.")
    if trigger.is_ready and not is_ready(local, state, routine, now):
        return _TAKEN
    again = trigger.again or (trigger.is_asked and was_rejected(state, routine.name))
    upstream = upstream_for(local, state, routine, now, again=again)
    must_wait = trigger.due and isinstance(upstream, NotReady) and not upstream.is_settled
    return Waiting(upstream.reason) if must_wait and isinstance(upstream, NotReady) else upstream


def _lists_items(routine: Routine, trigger: RunTrigger) -> bool:
    return routine.for_each is not None and trigger.job is None and trigger.subject is None


def _new_run(
    local: LocalRoutines, state: RoutineState, routine: Routine, trigger: RunTrigger, run_id: str, now: datetime
) -> RunRecord:
    job, lists_items = state.open_job(trigger.job), _lists_items(routine, trigger)
    return RunRecord(
        run_id=run_id,
        routine=routine.name,
        trigger=trigger.name,
        due_at=trigger.due.due_at if trigger.due else None,
        missed=trigger.due.missed if trigger.due else 0,
        home=local.home,
        workflow_run=trigger.workflow_run,
        started_at=now,
        subject=job.subject if job else routine.subject,
        job=trigger.job,
        mode=job.mode if job else "",
        lists_items=lists_items,
        agent=routine.agent.name or "command" if routine.agent and not lists_items else None,
    )


def _not_run(run: RunRecord, why: NotReady, trigger: RunTrigger) -> RunRecord:
    # One that awaits an approval is taken up again by the first tick after it.
    if trigger.event and why.status in ("failed", "locked"):
        why = NotReady("failed", f"{why.reason} An event is not kept: send it again once that is settled.")
    return run.but(status=why.status, reason=why.reason, errors=(why.reason,) if why.status == "failed" else ())


def _input_of(context: RoutineContext, routine: Routine, run: RunRecord) -> RunInput:
    state = context.state
    progress = Progress() if run.job else state.progress_of(routine.name)
    run_input = RunInput(run=run, progress=progress, editor=editor_without_trust(context.catalog, routine))
    if run.lists_items:
        return run_input.but(most_items=max(MOST_OPEN_JOBS - len(state.open_jobs(routine.name)), 0))
    if routine.for_each and (job := state.open_job(run.job)):
        run_input = run_input.but(item=item_for(run_input.editor, read_item(context, job)))
    if (rejected := state.find(run.revises or "")) and rejected.rejection:
        run_input = run_input.but(feedback=rejected.rejection.reason)
        # The reason is enough to go on with.
        with suppress(DawnpatrolError):
            run_input = run_input.but(rejected_output=decode(context.output_of(rejected) or b""))
    return run_input


def _end_without_input(context: RoutineContext, run: RunRecord, error: DawnpatrolError) -> RunRecord:
    if isinstance(error, ItemGoneError) and (job := run.job):
        now = clock.now()
        context.store.update(lambda state: with_item_given_back(context.local, state, job, now), f"End the job {job}")
    result = RunResult(run_id=run.run_id, status="failed", reason=error.message, errors=(error.message,))
    return finish_run(context, result)


def read_upstream(context: RoutineContext, ref: UpstreamRef) -> Upstream:
    run = context.state.find(ref.run_id)
    content = context.output_of(run) if run else None
    if content is None or digest_of(content) != ref.digest:
        raise DawnpatrolError(f"Held: the output of `{ref.routine}` is not on this machine", "Run both in one place.")
    return Upstream(routine=ref.routine, run_id=ref.run_id, output=decode(content))
