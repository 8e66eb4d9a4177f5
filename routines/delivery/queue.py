"""The delivery queue. It is in the logbook, so it outlasts a crash; a parcel arrives at least once, under one key."""

import logging
import secrets
from collections.abc import Callable, Collection
from datetime import datetime, timedelta

from filelock import Timeout

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.approval.validity import reviewed
from routines.core.locks import lock_named
from routines.delivery.send_one import hand_over, target_of
from routines.runner.context import RoutineContext
from state.models.routine_state import ON_ACTIONS, Delivery, DeliveryClaim, RoutineRun, RoutineState

log = logging.getLogger(__name__)

MOST_TRIES = 10
"""Unasked. The pauses between them double from one minute, so they span eight and a half hours."""
_SECONDS_TO_WAIT = 120
_LOCK = ".deliveries"
"""No routine can have this name."""
_CLAIM = timedelta(minutes=3)
"""Longer than fetching and sending one parcel may take."""
_THIS_JOB = secrets.token_hex(6)

_IsWanted = Callable[[RoutineRun, Delivery], bool]


def send_due(desk: RoutineContext, run_ids: Collection[str] | None = None) -> list[RoutineRun]:
    """This home's parcels whose back-off is over. Returns the runs whose parcels it took up."""
    now = clock.now()
    return _send(desk, lambda run, parcel: (run_ids is None or run.run_id in run_ids) and _is_due(desk, parcel, now))


def has_due(desk: RoutineContext, run_ids: Collection[str]) -> bool:
    runs, now = (run for run in desk.book.runs if run.pending and run.run_id in run_ids), clock.now()
    return any(_is_due(desk, parcel, now) for run in runs for parcel in run.pending)


def send_everything(desk: RoutineContext) -> list[RoutineRun]:
    return _send(desk, lambda run, parcel: True, is_asked=True)


def _is_due(desk: RoutineContext, parcel: Delivery, now: datetime) -> bool:
    if parcel.home != desk.home or parcel.attempts >= MOST_TRIES or _is_claimed_elsewhere(desk, parcel, now):
        return False
    return parcel.tried_at is None or now >= parcel.tried_at + timedelta(minutes=2 ** (parcel.attempts - 1))


def _holder(desk: RoutineContext) -> str:
    """In a clone, whoever has the lock knows that the clone's last sender is gone. Runners share only a home."""
    return _THIS_JOB if desk.home == ON_ACTIONS else desk.home


def _is_claimed_elsewhere(desk: RoutineContext, parcel: Delivery, now: datetime) -> bool:
    claim = parcel.claim
    # One that ends much later was made by a wrong clock.
    return claim is not None and claim.holder != _holder(desk) and now < claim.until < now + 2 * _CLAIM


def _send(desk: RoutineContext, is_wanted: _IsWanted, *, is_asked: bool = False) -> list[RoutineRun]:
    def wanted() -> list[tuple[str, Delivery]]:
        return [(run.run_id, parcel) for run in desk.book.runs for parcel in run.pending if is_wanted(run, parcel)]

    if not (taken_up := wanted()):
        return []
    lock = lock_named(desk.repository, _LOCK)
    try:
        with lock.acquire(timeout=_SECONDS_TO_WAIT):
            desk.refresh()
            down: set[str] = set()
            for run_id, parcel in wanted():
                # Unasked, a target that has just failed is left alone: each try at one that hangs takes its time.
                if (is_asked or parcel.fingerprint not in down) and not _try(desk, run_id, parcel.key, is_wanted):
                    down.add(parcel.fingerprint)
    except Timeout:
        log.warning("Another command is still delivering, so this one left the queue to it")
    return [run for run in desk.book.runs if run.run_id in {run_id for run_id, _ in taken_up}]


def _claimed(desk: RoutineContext, run_id: str, key: str, is_wanted: _IsWanted) -> tuple[RoutineRun, Delivery | None]:
    """The run as reviewed, and the parcel if it is ours to send. The swap that stores the claim decides that."""
    ours: Delivery | None = None

    def claim(book: RoutineState, run: RoutineRun) -> RoutineRun:
        nonlocal ours
        now = clock.now()
        run = reviewed(desk, book, run, now)
        free = (p for p in run.pending if p.key == key and not _is_claimed_elsewhere(desk, p, now))
        ours = next((parcel for parcel in free if is_wanted(run, parcel)), None)
        if ours is None or desk.hosting is None:
            return run
        held = ours.but(claim=DeliveryClaim(holder=_holder(desk), until=now + _CLAIM))
        return run.but(parcels=tuple(held if parcel.key == key else parcel for parcel in run.parcels))

    desk.reread_routines()
    run = desk.amend(run_id, claim, "Take up")
    return run, ours


def _try(desk: RoutineContext, run_id: str, key: str, is_wanted: _IsWanted) -> bool:
    """False if it was tried, and failed."""
    now = clock.now()
    run, parcel = _claimed(desk, run_id, key, is_wanted)
    if parcel is None:
        if claim := next((other.claim for other in run.pending if other.key == key), None):
            remedy = f"If that one was stopped, run `dawnpatrol deliver` after {claim.until:%H:%M:%S} UTC."
            log.warning("Run %s of %s is being sent from another machine. %s", run_id, run.routine, remedy)
        elif why := run.withdrawn or (run.hold and run.hold.voided):
            log.warning("Run %s of %s was not sent. %s", run_id, run.routine, why)
        return True
    outcome = parcel.but(state="delivered", attempts=parcel.attempts + 1, tried_at=now, error="", claim=None)
    try:
        if target := target_of(desk, run, parcel):
            hand_over(desk, run, parcel, target)
        else:
            # The files may be another branch's, so an output stays queued.
            is_void = parcel.carries == "event" and parcel.home == desk.home
            remedy = f"Put it back, or drop the output: dawnpatrol approve {run_id} --reject" if not is_void else ""
            outcome = outcome.but(
                state="void" if is_void else "pending", error=f"It is no longer among the targets. {remedy}".strip()
            )
    except DawnpatrolError as error:
        outcome = outcome.but(state="pending", error=str(error))
    if outcome.error:
        log.warning("Run %s of %s did not reach %s: %s", run_id, run.routine, parcel.label, outcome.error)

    def noted(book: RoutineState, run: RoutineRun) -> RoutineRun:
        parcels = {old.key: old for old in run.parcels}
        is_ours = any(p.key == key and not _is_claimed_elsewhere(desk, p, clock.now()) for p in run.pending)
        # What has arrived has arrived, whatever another machine stored meanwhile.
        if outcome.state == "delivered" or is_ours:
            parcels[key] = outcome
        return run.but(parcels=tuple(parcels.values()))

    desk.amend(run_id, noted, "Deliver")
    return not outcome.error
