"""What each command does first: end the runs that could not end themselves, and let go of what is too old."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from gateways import clock, process
from gateways.github_errors import GitHubError
from routines.approval.validity import withdrawn
from routines.core.run_directory import RunDirectory
from routines.delivery.queue import send_due
from routines.runner.context import RoutineContext
from routines.runner.finish import concluded, finish_run
from routines.runner.run_input import RunResult
from routines.runner.shell import RUN_VARIABLE
from state.models.routine_state import ON_ACTIONS, RoutineRun, RoutineState

log = logging.getLogger(__name__)

KEPT_DAYS = 30
"""How long an output waits for its approval or its target."""


def recover(desk: RoutineContext) -> None:
    send_due(desk, [run.run_id for run in end_abandoned(desk)])


def end_abandoned(desk: RoutineContext) -> list[RoutineRun]:
    now = clock.now()
    closed = []
    for run in [run for run in desk.book.runs if run.status == "running"]:
        # Every runner on Actions has the same home, and none can see another's room.
        if run.home == desk.home != ON_ACTIONS:
            closed += _end_if_dead(desk, run)
        elif run.vouched:
            # The routines' workflow ends it, for as long as its artifact is kept.
            if now - run.started_at > timedelta(days=KEPT_DAYS):
                closed.append(give_up(desk, run))
        elif (has_ended := has_workflow_ended(desk, run.workflow_run)) or (run.deadline and run.deadline < now):
            closed.append(give_up(desk, run, with_its_workflow=has_ended))
    desk.update(lambda book: book.but(runs=tuple(_expired(run, now) for run in book.runs)), "Expire old outputs")
    return [run for run in closed if run.status != "running"]


def give_up(desk: RoutineContext, run: RoutineRun, *, with_its_workflow: bool = False) -> RoutineRun:
    """Nobody knows whether its body started, so it counts as if it had. A workflow that ends early owes its fire."""
    now = clock.now()
    desk.reread_routines()

    def given_up(book: RoutineState) -> RoutineState:
        stored = book.find(run.run_id)
        if stored is None or stored.status != "running" or stored.vouched != run.vouched:
            return book
        reason = "It was stopped before it could end. Its checkpoints did not move."
        if with_its_workflow and (owing := _with_its_fire_due(book, stored)):
            book, reason = owing, f"{reason} Its fire is due once more."
        return concluded(desk, book, stored, RunResult(run_id=run.run_id, reason=reason, attempts=1), now)

    desk.update(given_up, f"End {run.run_id}: interrupted")
    return desk.book.find(run.run_id) or run


def _with_its_fire_due(book: RoutineState, run: RoutineRun) -> RoutineState | None:
    """None if it was itself the second try, or if the cursor has moved on since."""
    cursor = book.cursors.get(run.routine)
    tries = sum(other.due_at == run.due_at for other in book.runs_of(run.routine))
    if run.trigger != "schedule" or run.due_at is None or cursor is None or cursor.at != run.started_at or tries > 1:
        return None
    return book.but(cursors=book.cursors | {run.routine: cursor.but(at=run.due_at - timedelta(seconds=1))})


def has_workflow_ended(desk: RoutineContext, workflow_run: int | None) -> bool:
    """False where GitHub does not say."""
    with suppress(GitHubError):
        if workflow_run and desk.hosting:
            return bool(desk.hosting.github.get(f"/actions/runs/{workflow_run}").get("status") == "completed")
    return False


def _end_if_dead(desk: RoutineContext, run: RoutineRun) -> list[RoutineRun]:
    room = RunDirectory(desk.repository, run.run_id)
    if not room.enter():
        return []
    is_on_record = False
    try:
        desk.refresh()
        # It may have ended by itself since the logbook was read.
        if (stored := desk.book.find(run.run_id)) is None or stored.status != "running":
            return []
        process.end_orphans(RUN_VARIABLE, run.run_id)
        # Without its routine's file, nothing says where a finished output goes, or whether it needs approval.
        if (product := room.kept()) and run.routine in desk.catalog.broken:
            return []
        is_known = product is not None and run.routine in desk.catalog.routines
        run = finish_run(desk, product) if product and is_known else give_up(desk, run)
        is_on_record = True
    finally:
        room.leave(is_on_record=is_on_record)
    log.info("Run %s of %s is on record as %s", run.run_id, run.routine, run.status)
    return [run]


def _expired(run: RoutineRun, now: datetime) -> RoutineRun:
    if now - run.started_at < timedelta(days=KEPT_DAYS) or not (run.awaits_approval or run.pending):
        return run
    if run.awaits_approval or any(parcel.carries == "output" for parcel in run.pending):
        run = withdrawn(run, f"It waited for over {KEPT_DAYS} days.")
    return run.but(parcels=tuple(p.but(state="void") if p.state == "pending" else p for p in run.parcels))
