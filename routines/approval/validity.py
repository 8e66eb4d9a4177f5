"""Whether an output may still be acted on. Code asks this right before it sends one or builds on one."""

from contextlib import suppress
from datetime import datetime

from gateways.errors import DawnpatrolError
from routines.runner.context import RoutineContext
from routines.runner.outbox import digest_of
from state.config.delivery_target import DeliveryTarget, filled_in
from state.config.routine import Routine
from state.models.routine_state import ApprovalRequest, ApprovalScope, Recipient, RoutineRun, RoutineState, UpstreamRef

_NAMES = {"routine": "routine", "stage": "chain", "mode": "mode", "subject": "subject", "digest": "output"}
_UNSEALED = {"terms": {"recipients": {"__all__": {"value"}}}}
"""Values may be filled in later, which makes it no other approval."""


def reviewed(desk: RoutineContext, book: RoutineState, run: RoutineRun, now: datetime) -> RoutineRun:
    """The run, withdrawn if what it was built on has changed, and without an approval whose terms have."""
    if run.withdrawn or not run.has_output:
        return run
    if run.basis and (reason := _why_stale(desk, book, run.basis, now)):
        is_owed = _is_under_way(desk, book, run, run.basis)
        return run.but(withdrawn=reason, rewind=None) if is_owed else withdrawn(run, reason)
    routine = desk.catalog.routines.get(run.routine)
    # Another clone's files may be older, so it never rewrites an offer. It only refuses to act on one that differs.
    if routine is None or run.home != desk.home or (run.hold is None and not routine.needs_approval):
        return run
    is_built_on = any(other.after == run.routine for other in desk.catalog.routines.values())
    if run.delivery == "delivered" and not is_built_on:
        return run
    if is_built_on and not routine.deliver and run.hold and book.newest_output(run.routine) != book.find(run.run_id):
        # A later stage takes only the newest, so approving this one would lead nowhere.
        return run if has_been_used(book, run) else withdrawn(run, "A newer output took its place before it was used.")
    if (digest := desk.digest_now(run)) is None:
        return withdrawn(run, "Its output was removed from the outbox.")
    return _offered(run, _terms(desk, routine, run, digest), now)


def withdrawn(run: RoutineRun, reason: str) -> RoutineRun:
    if run.delivery == "delivered":
        return run.but(withdrawn=reason, rewind=None)
    hold = run.hold and run.hold.but(approval=None, voided=reason if run.hold.approval else run.hold.voided)
    parcels = (p.but(state="void") if p.carries == "output" and p.state == "pending" else p for p in run.parcels)
    return run.but(withdrawn=reason, hold=hold, parcels=tuple(parcels))


def has_been_used(book: RoutineState, run: RoutineRun) -> bool:
    """It has arrived somewhere, itself or through a later stage."""
    later = (other for other in book.runs if other.basis and other.basis.run_id == run.run_id)
    return run.delivery == "delivered" or any(
        has_been_used(book, other) or (other.status in ("done", "silent") and other.delivery != "delivery-failed")
        for other in later
    )


def basis_in(run: RoutineRun, digest: str) -> UpstreamRef:
    approval = run.hold and run.hold.approval
    seal = digest_of(approval.model_dump_json(exclude=_UNSEALED).encode())[:16] if approval else None
    return UpstreamRef(routine=run.routine, run_id=run.run_id, digest=digest, approval=seal)


def why_not_approved(desk: RoutineContext, run: RoutineRun, digest: str) -> str | None:
    """The last word, by this clone's files, on the very bytes that are about to be used."""
    routine = desk.catalog.get(run.routine)
    if run.hold is None and not routine.needs_approval:
        return None
    if run.hold is None or run.hold.approval is None:
        return "It needs an approval"
    changed = _difference(run.hold.approval.terms, _terms(desk, routine, run, digest))
    return f"Its approval does not cover the {changed} that this clone has" if changed else None


def is_approved_address(run: RoutineRun, target: DeliveryTarget) -> bool:
    recipients = run.hold.approval.terms.recipients if run.hold and run.hold.approval else ()
    return all(r.value in (None, _value(target, run)) for r in recipients if r.fingerprint == target.fingerprint)


def _offered(run: RoutineRun, offer: ApprovalScope, now: datetime) -> RoutineRun:
    if (hold := run.hold) is None:
        return _without_pending(run).but(hold=ApprovalRequest(offer=offer, offered_at=now))
    if not (changed := _difference(hold.offer, offer)):
        # A variable that has been set since is bound from now on.
        return run.but(hold=hold.but(offer=offer, approval=hold.approval and hold.approval.but(terms=offer)))
    voided = f"Its {changed} changed after it was approved." if hold.approval else hold.voided
    # Whatever this clock says, the comment that gave the old approval is not later than the new offer.
    now = max(now, hold.approval.at if hold.approval else hold.offered_at)
    return _without_pending(run).but(hold=ApprovalRequest(offer=offer, offered_at=now, voided=voided))


def _why_stale(desk: RoutineContext, book: RoutineState, basis: UpstreamRef, now: datetime) -> str | None:
    newest = book.newest_output(basis.routine)
    used = book.find(basis.run_id) or newest
    if newest is None or used is None or {desk.digest_now(newest), desk.digest_now(used)} != {basis.digest}:
        return f"The output of `{basis.routine}` changed after this was built on it."
    used = reviewed(desk, book, used, now)
    if used.withdrawn:
        return f"The output of `{basis.routine}` that this was built on was withdrawn."
    if used.awaits_approval or basis_in(used, basis.digest).approval != basis.approval:
        return f"The approval of `{basis.routine}` that this was built on no longer holds."
    return None


def _is_under_way(desk: RoutineContext, book: RoutineState, run: RoutineRun, basis: UpstreamRef) -> bool:
    """Where no approval is involved, a target's outage must not cost it a message just because a newer one came."""
    was_tried = any(parcel.carries == "output" and parcel.attempts for parcel in run.pending)
    used = book.find(basis.run_id)
    return was_tried and not (run.hold or basis.approval) and used is not None and desk.digest_now(used) == basis.digest


def _terms(desk: RoutineContext, routine: Routine, run: RoutineRun, digest: str) -> ApprovalScope:
    chain = [routine.name]
    while (stage := desk.catalog.routines.get(chain[0])) and stage.after:
        chain.insert(0, stage.after)
    known = {old.fingerprint: old.value for old in run.hold.offer.recipients} if run.hold else {}
    recipients = (
        Recipient(
            label=target.label,
            fingerprint=target.fingerprint,
            # An approver's own variables say nothing about where another machine would send it.
            value=(_value(target, run) if run.home == desk.home else None) or known.get(target.fingerprint),
        )
        for target in routine.deliver
    )
    return ApprovalScope(
        routine=routine.name,
        stage=" > ".join(chain),
        mode=routine.mode,
        subject=routine.subject,
        digest=digest,
        recipients=tuple(sorted(recipients, key=lambda recipient: recipient.fingerprint)),
    )


def _value(target: DeliveryTarget, run: RoutineRun) -> str | None:
    with suppress(DawnpatrolError):
        return digest_of(f"{run.run_id} {filled_in(target.address)}".encode(errors="replace"))[:16]
    return None


def _difference(old: ApprovalScope, new: ApprovalScope) -> str | None:
    if changed := [word for name, word in _NAMES.items() if getattr(old, name) != getattr(new, name)]:
        return changed[0]
    is_same = len(old.recipients) == len(new.recipients) and all(
        before.fingerprint == after.fingerprint and before.value in (None, after.value)
        for before, after in zip(old.recipients, new.recipients, strict=True)
    )
    return None if is_same else "recipients"


def _without_pending(run: RoutineRun) -> RoutineRun:
    return run.but(parcels=tuple(p for p in run.parcels if p.carries == "event" or p.state != "pending"))
