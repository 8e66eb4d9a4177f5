"""What each command does first: end the runs that could not end themselves, and let go of what is too old."""

import logging
from datetime import datetime, timedelta

from gateways import clock, process
from routines.runner.closing import close_run
from routines.runner.desk import Desk
from routines.runner.queue import send_due
from routines.runner.room import Room
from routines.runner.shell import RUN_VARIABLE
from routines.runner.standing import withdrawn
from routines.runner.ticket import Product
from state.logbook import RoutineRun

log = logging.getLogger(__name__)

KEPT_DAYS = 30
"""How long an output waits for its approval or its target."""


def recover(desk: Desk) -> None:
    now = clock.now()
    closed = []
    for run in [run for run in desk.book.runs if run.status == "running"]:
        if run.home == desk.home:
            closed += _end_if_dead(desk, run)
        elif run.deadline and run.deadline < now:
            closed.append(give_up(desk, run))
    desk.update(lambda book: book.but(runs=tuple(_expired(run, now) for run in book.runs)), "Expire old outputs")
    send_due(desk, [run.run_id for run in closed])


def give_up(desk: Desk, run: RoutineRun) -> RoutineRun:
    """Nobody knows whether its body started, so it counts as if it had."""
    reason = "It was stopped before it could end. Its checkpoints did not move."
    return close_run(desk, Product(run_id=run.run_id, reason=reason, attempts=1))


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
