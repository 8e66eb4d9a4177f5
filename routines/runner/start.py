"""Put a run on the record before it has any effect, or say why there is none."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.files import decode
from gateways.github_errors import GitHubError
from routines.runner.budget import RoutineGrant, grant_for
from routines.runner.chain import NotReady, basis_for, rewound
from routines.runner.context import RoutineContext
from routines.runner.finish import ended, finish_run
from routines.runner.inputs import TriggerEvent, Upstream
from routines.runner.outbox import digest_of
from routines.runner.run_input import RunInput, RunResult
from routines.runner.timetable import DueRun
from state.config.routine import Routine
from state.models.routine_state import RoutineRun, RoutineState, UpstreamRef

_GRACE = timedelta(minutes=10)


@dataclass(frozen=True)
class RunTrigger:
    trigger: str = "request"
    fire: DueRun | None = None
    event: TriggerEvent | None = None
    again: bool = False
    """Also on an upstream output that it has handled."""
    workflow_run: int | None = None
    sift: Callable[[str], str] = str
    """Takes out of the body's text what is meant for the heartbeat, before the rest is saved and judged."""


@dataclass(frozen=True)
class Waiting:
    """Nothing was recorded, and the fire stays due."""

    reason: str


def new_run(desk: RoutineContext, routine: Routine, occasion: RunTrigger, run_id: str, now: datetime) -> RoutineRun:
    fire = occasion.fire
    return RoutineRun(
        run_id=run_id,
        routine=routine.name,
        trigger=occasion.trigger,
        due_at=fire.due_at if fire else None,
        missed=fire.missed if fire else 0,
        home=desk.home,
        workflow_run=occasion.workflow_run,
        started_at=now,
        subject=routine.subject,
        agent=routine.agent.name or "command" if routine.agent else None,
    )


def start_run(
    desk: RoutineContext,
    routine: Routine,
    occasion: RunTrigger,
    run_id: str,
    grace: timedelta = _GRACE,
    obstacle: Callable[[RoutineState], str | None] = lambda book: None,
) -> RunInput | RoutineRun | Waiting:
    """A ticket, or a run that has ended already. After its time-out and `grace`, any machine may give it up.

    `obstacle` is asked on the very state that the run is written to, which makes it a lock across machines.
    """
    now, fire = clock.now(), occasion.fire
    waiting, grant = Waiting("Another heartbeat took this fire."), RoutineGrant()

    def opened(book: RoutineState) -> RoutineState:
        nonlocal waiting, grant
        cursor = book.cursors.get(fire.cursor) if fire and fire.cursor else None
        if fire and cursor and cursor.at >= fire.due_at:
            return book
        if reason := obstacle(book):
            waiting = Waiting(reason)
            return book
        basis = basis_for(desk, book, routine, now, again=occasion.again)
        if fire and isinstance(basis, NotReady) and not basis.is_settled:
            waiting = Waiting(basis.reason)
            return book
        if fire and fire.cursor and cursor:
            book = book.but(cursors=book.cursors | {fire.cursor: cursor.but(at=now)})
        run = new_run(desk, routine, occasion, run_id, now)
        if isinstance(basis, NotReady):
            return ended(desk, book, _not_run(run, basis, occasion), now)
        book = rewound(desk, book, routine.name, now)
        grant = grant_for(book, routine, now)
        deadline = now + timedelta(seconds=routine.timeout) + grace
        return book.recording(run.but(basis=basis, granted=grant.dollars, deadline=deadline))

    read_upstream = cache(partial(_upstream, desk))
    if fire and (outage := _outage_in(read_upstream, basis_for(desk, desk.book, routine, now, again=False))):
        return outage
    desk.update(opened, f"Begin {run_id}")
    run = desk.book.find(run_id)
    if run is None or run.status != "running":
        return run or waiting
    try:
        upstream = read_upstream(run.basis) if run.basis else None
    except DawnpatrolError as error:
        return finish_run(desk, RunResult(run_id=run_id, status="failed", reason=str(error), errors=(str(error),)))
    progress = desk.book.progress_of(routine.name)
    return RunInput(run=run, progress=progress, upstream=upstream, event=occasion.event, refusal=grant.refusal)


def _outage_in(read: Callable[[UpstreamRef], Upstream], basis: UpstreamRef | NotReady | None) -> Waiting | None:
    """Asked before a fire is taken, so that it stays due while GitHub cannot give the upstream's artifact."""
    try:
        if isinstance(basis, UpstreamRef):
            read(basis)
    except DawnpatrolError as error:
        return Waiting(str(error)) if isinstance(error, GitHubError) else None
    return None


def _not_run(run: RoutineRun, why: NotReady, occasion: RunTrigger) -> RoutineRun:
    # One that awaits an approval is taken up again by the first tick after it.
    if occasion.event and why.status in ("failed", "locked"):
        why = NotReady("failed", f"{why.reason} An event is not kept: send it again once that is settled.")
    return run.but(status=why.status, reason=why.reason, errors=(why.reason,) if why.status == "failed" else ())


def _upstream(desk: RoutineContext, basis: UpstreamRef) -> Upstream:
    run = desk.book.find(basis.run_id)
    content = desk.output_of(run) if run else None
    if content is None or digest_of(content) != basis.digest:
        raise DawnpatrolError(f"Held: the output of `{basis.routine}` is not on this machine", "Run both in one place.")
    return Upstream(routine=basis.routine, run_id=basis.run_id, output=decode(content))
