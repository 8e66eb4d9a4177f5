"""What each command does first: end the runs that could not end themselves, and let go of what is too old."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from gateways import clock, process
from gateways.github_errors import GitHubError
from routines.runner.closing import close_run
from routines.runner.desk import Desk
from routines.runner.queue import send_due
from routines.runner.room import Room
from routines.runner.shell import RUN_VARIABLE
from routines.runner.standing import withdrawn
from routines.runner.ticket import Product
from state.logbook import ON_ACTIONS, RoutineRun

log = logging.getLogger(__name__)

KEPT_DAYS = 30
"""How long an output waits for its approval or its target."""


def recover(desk: Desk) -> None:
    send_due(desk, [run.run_id for run in end_abandoned(desk)])


def end_abandoned(desk: Desk) -> list[RoutineRun]:
    now = clock.now()
    closed = []
    for run in [run for run in desk.book.runs if run.status == "running"]:
        # Every runner on Actions has the same home, and none can see another's room.
        if run.home == desk.home != ON_ACTIONS:
            closed += _end_if_dead(desk, run)
        elif (run.deadline and run.deadline < now) or _has_its_workflow_ended(desk, run):
            closed.append(give_up(desk, run))
    desk.update(lambda book: book.but(runs=tuple(_expired(run, now) for run in book.runs)), "Expire old outputs")
    return closed


def give_up(desk: Desk, run: RoutineRun) -> RoutineRun:
    """Nobody knows whether its body started, so it counts as if it had."""
    reason = "It was stopped before it could end. Its checkpoints did not move."
    return close_run(desk, Product(run_id=run.run_id, reason=reason, attempts=1))


def _has_its_workflow_ended(desk: Desk, run: RoutineRun) -> bool:
    """Where GitHub does not say, the run's deadline decides."""
    with suppress(GitHubError):
        if run.workflow_run and desk.hosting:
            return bool(desk.hosting.github.get(f"/actions/runs/{run.workflow_run}").get("status") == "completed")
    return False


def _end_if_dead(desk: Desk, run: RoutineRun) -> list[RoutineRun]:
    room = Room(desk.repository, run.run_id)
    if not room.enter():
        return []
    is_on_record = False
    try:
        process.end_orphans(RUN_VARIABLE, run.run_id)
        # Without its routine's file, nothing says where a finished output goes, or whether it needs approval.
        if (product := room.kept()) and run.routine in desk.catalog.broken:
            return []
        is_known = product is not None and run.routine in desk.catalog.routines
        run = close_run(desk, product) if product and is_known else give_up(desk, run)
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
