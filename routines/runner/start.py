"""Put a run on the record before it has any effect, or say why it must wait."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.files import decode
from gateways.github_errors import GitHubError
from routines.core.job_files import digest_of
from routines.runner.budget import RoutineGrant, grant_for
from routines.runner.chain import NotReady, rewound, upstream_for
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run, with_ended_run
from routines.runner.inputs import RunInput, RunResult, TriggerEvent, Upstream
from routines.runner.timetable import DueRun
from state.config.routine import Routine
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, UpstreamRef

_GRACE = timedelta(minutes=10)


@dataclass(frozen=True)
class RunTrigger:
    name: str = "request"
    due: DueRun | None = None
    event: TriggerEvent | None = None
    again: bool = False
    """Also on an upstream output that it has handled."""
    workflow_run: int | None = None
    filter_output: Callable[[str], str] = str
    """Takes out of the body's text what is meant for the heartbeat, before the rest is saved and judged."""


@dataclass(frozen=True)
class Waiting:
    """Nothing was recorded, and the scheduled run stays due."""

    reason: str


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
    waiting, grant = Waiting("Another heartbeat took this scheduled run."), RoutineGrant()

    def started(state: RoutineState) -> RoutineState:
        nonlocal waiting, grant
        cursor = state.cursors.get(due.cursor) if due and due.cursor else None
        if due and cursor and cursor.at >= due.due_at:
            return state
        if reason := obstacle(state):
            waiting = Waiting(reason)
            return state
        upstream = upstream_for(local, state, routine, now, again=trigger.again)
        if due and isinstance(upstream, NotReady) and not upstream.is_settled:
            waiting = Waiting(upstream.reason)
            return state
        if due and due.cursor and cursor:
            state = state.but(cursors=state.cursors | {due.cursor: cursor.but(at=now)})
        run = _new_run(local.home, routine, trigger, run_id, now)
        if isinstance(upstream, NotReady):
            return with_ended_run(local, state, _not_run(run, upstream, trigger), now)
        state = rewound(local, state, routine.name, now)
        grant = grant_for(state, routine, now)
        deadline = now + timedelta(seconds=routine.timeout) + grace
        return state.with_run(run.but(upstream=upstream, granted=grant.dollars, deadline=deadline))

    read_upstream = cache(partial(_read_upstream, context))
    if due and isinstance(ref := upstream_for(local, context.state, routine, now, again=False), UpstreamRef):
        try:
            read_upstream(ref)
        except DawnpatrolError as error:
            # A scheduled run stays due while GitHub cannot give the upstream's artifact.
            if isinstance(error, GitHubError):
                return Waiting(str(error))
    context.store.update(started, f"Begin {run_id}")
    run = context.state.find(run_id)
    if run is None or run.status != "running":
        return run or waiting
    try:
        upstream = read_upstream(run.upstream) if run.upstream else None
    except DawnpatrolError as error:
        result = RunResult(run_id=run_id, status="failed", reason=error.message, errors=(error.message,))
        return finish_run(context, result)
    progress = context.state.progress_of(routine.name)
    return RunInput(run=run, progress=progress, upstream=upstream, event=trigger.event, refusal=grant.refusal)


def lock_is_held(routine: Routine) -> str:
    return f"Another run holds the lock `{routine.lock_name}`."


def record_as_locked(context: RoutineContext, routine: Routine, trigger: RunTrigger, run_id: str) -> RunRecord:
    """Store a run that could not start, because another holds its lock."""
    now = clock.now()
    run = _new_run(context.local.home, routine, trigger, run_id, now).but(status="locked", reason=lock_is_held(routine))
    context.store.update(lambda state: with_ended_run(context.local, state, run, now), f"End {run_id}: locked")
    return run


def _new_run(home: str, routine: Routine, trigger: RunTrigger, run_id: str, now: datetime) -> RunRecord:
    return RunRecord(
        run_id=run_id,
        routine=routine.name,
        trigger=trigger.name,
        due_at=trigger.due.due_at if trigger.due else None,
        missed=trigger.due.missed if trigger.due else 0,
        home=home,
        workflow_run=trigger.workflow_run,
        started_at=now,
        subject=routine.subject,
        agent=routine.agent.name or "command" if routine.agent else None,
    )


def _not_run(run: RunRecord, why: NotReady, trigger: RunTrigger) -> RunRecord:
    # One that awaits an approval is taken up again by the first tick after it.
    if trigger.event and why.status in ("failed", "locked"):
        why = NotReady("failed", f"{why.reason} An event is not kept: send it again once that is settled.")
    return run.but(status=why.status, reason=why.reason, errors=(why.reason,) if why.status == "failed" else ())


def _read_upstream(context: RoutineContext, ref: UpstreamRef) -> Upstream:
    run = context.state.find(ref.run_id)
    content = context.output_of(run) if run else None
    if content is None or digest_of(content) != ref.digest:
        raise DawnpatrolError(f"Held: the output of `{ref.routine}` is not on this machine", "Run both in one place.")
    return Upstream(routine=ref.routine, run_id=ref.run_id, output=decode(content))
