"""The delivery queue. It is stored, so it outlasts a crash. A delivery arrives at least once, under one key."""

import logging
import secrets
from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from functools import cache

from filelock import Timeout

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.approval.validity import revalidated
from routines.core.locks import lock_named
from routines.delivery.send_one import send_one, target_of
from routines.runner.context import RoutineContext
from state.models.delivery import Delivery, DeliveryClaim
from state.models.routine_state import RoutineState
from state.models.run_record import ON_ACTIONS, RunRecord

log = logging.getLogger(__name__)

MOST_TRIES = 10
"""Without being asked. The pauses between them double from one minute, so they span eight and a half hours."""
_TRIES_WHILE_WAITING = 7
"""A draft that waits for room never runs out of tries: it stays at this count, which means about one an hour."""
_SECONDS_TO_WAIT = 120
_LOCK = ".deliveries"
"""No routine can have this name."""
_CLAIM = timedelta(minutes=3)
"""Longer than fetching and sending one delivery may take."""

_IsWanted = Callable[[RunRecord, Delivery], bool]


def send_due(context: RoutineContext, run_ids: Collection[str] | None = None) -> list[RunRecord]:
    """Send this clone's deliveries whose back-off is over. Returns the runs whose deliveries it tried."""
    home, now = context.local.home, clock.now()
    return _send(context, lambda run, item: (run_ids is None or run.run_id in run_ids) and _is_due(home, item, now))


def has_due(context: RoutineContext, run_ids: Collection[str]) -> bool:
    runs, now = (run for run in context.state.runs if run.pending and run.run_id in run_ids), clock.now()
    return any(_is_due(context.local.home, delivery, now) for run in runs for delivery in run.pending)


def send_everything(context: RoutineContext) -> list[RunRecord]:
    return _send(context, lambda run, delivery: True, is_asked=True)


def _is_due(home: str, delivery: Delivery, now: datetime) -> bool:
    if delivery.home != home or delivery.attempts >= MOST_TRIES or _is_claimed_elsewhere(home, delivery, now):
        return False
    return delivery.tried_at is None or now >= delivery.tried_at + timedelta(minutes=2 ** (delivery.attempts - 1))


def _holder(home: str) -> str:
    """Name this sender in a claim. A clone's lock shows that its last sender is gone; runners share no lock."""
    return _this_job() if home == ON_ACTIONS else home


@cache
def _this_job() -> str:
    return secrets.token_hex(6)


def _is_claimed_elsewhere(home: str, delivery: Delivery, now: datetime) -> bool:
    claim = delivery.claim
    # One that ends much later was made by a wrong clock.
    return claim is not None and claim.holder != _holder(home) and now < claim.until < now + 2 * _CLAIM


def _send(context: RoutineContext, is_wanted: _IsWanted, *, is_asked: bool = False) -> list[RunRecord]:
    def wanted() -> list[tuple[str, Delivery]]:
        return [
            (run.run_id, delivery) for run in context.state.runs for delivery in run.pending if is_wanted(run, delivery)
        ]

    if not (taken_up := wanted()):
        return []
    lock = lock_named(context.repository, _LOCK)
    try:
        with lock.acquire(timeout=_SECONDS_TO_WAIT):
            context.store.refresh()
            down: set[str] = set()
            for run_id, delivery in wanted():
                # Unasked, a target that has just failed is left alone: each try at one that hangs takes its time.
                may_try = is_asked or delivery.fingerprint not in down
                if may_try and not _try(context, run_id, delivery.key, is_wanted):
                    # Drafts have one fingerprint and many branches.
                    down |= set() if delivery.is_draft else {delivery.fingerprint}
    except Timeout:
        log.warning("Another command is still delivering, so this one left the queue to it")
    return [run for run in context.state.runs if run.run_id in {run_id for run_id, _ in taken_up}]


def _claimed(context: RoutineContext, run_id: str, key: str, is_wanted: _IsWanted) -> tuple[RunRecord, Delivery | None]:
    """Claim a delivery. Returns the run as revalidated, and the delivery if the stored claim is ours."""
    ours: Delivery | None = None

    def claim(state: RoutineState, run: RunRecord) -> RunRecord:
        nonlocal ours
        now = clock.now()
        run = revalidated(context.local, state, run, now)
        free = (d for d in run.pending if d.key == key and not _is_claimed_elsewhere(context.local.home, d, now))
        ours = next((delivery for delivery in free if is_wanted(run, delivery)), None)
        if ours is None or not context.local.uses_github:
            return run
        held = ours.but(claim=DeliveryClaim(holder=_holder(context.local.home), until=now + _CLAIM))
        return run.but(deliveries=tuple(held if delivery.key == key else delivery for delivery in run.deliveries))

    run = context.store.update_run(run_id, claim, "Claim a delivery of")
    return run, ours


def _try(context: RoutineContext, run_id: str, key: str, is_wanted: _IsWanted) -> bool:
    """Try one delivery, and store the outcome. Returns False if it failed."""
    now, context = clock.now(), context.with_current_files()
    run, delivery = _claimed(context, run_id, key, is_wanted)
    if delivery is None:
        if claim := next((other.claim for other in run.pending if other.key == key), None):
            remedy = f"If that one was stopped, run `dawnpatrol deliver` after {claim.until:%H:%M:%S} UTC."
            log.warning("Run %s of %s is being sent from another machine. %s", run_id, run.routine, remedy)
        elif why := run.withdrawn or (run.approval_request and run.approval_request.voided):
            log.warning("Run %s of %s was not sent. %s", run_id, run.routine, why)
        return True
    outcome = delivery.but(attempts=delivery.attempts + 1, tried_at=now, error="", note="", claim=None)
    try:
        if target := target_of(context.local, run, delivery):
            outcome = send_one(context, run, outcome, target)
            if outcome.state == "pending":
                outcome = outcome.but(attempts=min(outcome.attempts, _TRIES_WHILE_WAITING))
        else:
            # The files may be another branch's, so an output stays queued.
            is_void = delivery.carries == "event" and delivery.home == context.local.home
            remedy = f"Put it back, or drop the output: dawnpatrol approve {run_id} --reject" if not is_void else ""
            outcome = outcome.but(
                state="void" if is_void else "pending", error=f"It is no longer among the targets. {remedy}".strip()
            )
    except DawnpatrolError as error:
        outcome = outcome.but(state="pending", error=error.message)
    if outcome.error:
        log.warning("Run %s of %s did not reach %s: %s", run_id, run.routine, delivery.label, outcome.error)

    def noted(state: RoutineState, run: RunRecord) -> RunRecord:
        deliveries = {old.key: old for old in run.deliveries}
        is_ours = any(
            d.key == key and not _is_claimed_elsewhere(context.local.home, d, clock.now()) for d in run.pending
        )
        # What has arrived has arrived, whatever another machine stored meanwhile.
        if outcome.state == "delivered" or is_ours:
            deliveries[key] = outcome
        return run.but(deliveries=tuple(deliveries.values()))

    context.store.update_run(run_id, noted, "Deliver")
    return not outcome.error
