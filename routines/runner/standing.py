"""Whether an output may still be acted on. Code asks this right before it sends one or builds on one."""

from contextlib import suppress
from datetime import datetime

from gateways.errors import DawnpatrolError
from routines.runner.desk import Desk
from routines.runner.outbox import digest_of
from state.logbook import Basis, Hold, Logbook, Recipient, RoutineRun, Terms
from state.routine import Routine
from state.target import Target, filled_in

_NAMES = {"routine": "routine", "stage": "chain", "mode": "mode", "subject": "subject", "digest": "output"}


def reviewed(desk: Desk, book: Logbook, run: RoutineRun, now: datetime) -> RoutineRun:
    """The run, withdrawn if what it was built on has changed, and without an approval whose terms have."""
    if run.withdrawn or not run.has_output:
        return run
    if reason := _why_stale(desk, book, run, now):
        return withdrawn(run, reason)
    routine = desk.catalog.routines.get(run.routine)
    if routine is None or (run.hold is None and not routine.needs_approval):
        return run
    if (digest := desk.digest_now(run)) is None:
        return withdrawn(run, "Its output was removed from the outbox.")
    offer = _terms(desk, routine, run, digest)
    if run.hold is None:
        return _without_pending(run).but(hold=Hold(offer=offer, offered_at=now))
    if not (changed := _difference(run.hold.offer, offer)):
        return run
    voided = f"Its {changed} changed after it was approved." if run.hold.approval else run.hold.voided
    return _without_pending(run).but(hold=Hold(offer=offer, offered_at=now, voided=voided))


def withdrawn(run: RoutineRun, reason: str) -> RoutineRun:
    hold = run.hold and run.hold.but(approval=None, voided=reason if run.hold.approval else run.hold.voided)
    parcels = (p.but(state="void") if p.carries == "output" and p.state == "pending" else p for p in run.parcels)
    return run.but(withdrawn=reason, hold=hold, parcels=tuple(parcels))


def basis_in(run: RoutineRun, digest: str) -> Basis:
    approval = run.hold and run.hold.approval
    seal = digest_of(approval.model_dump_json().encode())[:16] if approval else None
    return Basis(routine=run.routine, run_id=run.run_id, digest=digest, approval=seal)


def _why_stale(desk: Desk, book: Logbook, run: RoutineRun, now: datetime) -> str | None:
    if (basis := run.basis) is None:
        return None
    newest = book.newest_output(basis.routine)
    if newest is None or desk.digest_now(newest) != basis.digest:
        return f"The output of `{basis.routine}` changed after this was built on it."
    used = reviewed(desk, book, book.find(basis.run_id) or newest, now)
    if used.withdrawn:
        return f"The output of `{basis.routine}` that this was built on was withdrawn."
    if used.awaits_approval or basis_in(used, basis.digest).approval != basis.approval:
        return f"The approval of `{basis.routine}` that this was built on no longer holds."
    return None


def _terms(desk: Desk, routine: Routine, run: RoutineRun, digest: str) -> Terms:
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
    return Terms(
        routine=routine.name,
        stage=" > ".join(chain),
        mode=routine.mode,
        subject=routine.subject,
        digest=digest,
        recipients=tuple(sorted(recipients, key=lambda recipient: recipient.fingerprint)),
    )


def is_approved_for(run: RoutineRun, target: Target, content: bytes) -> bool:
    """The last word: these very bytes, to this very address."""
    if run.hold is None or run.hold.approval is None:
        return run.hold is None
    terms = run.hold.approval.terms
    values = [recipient.value for recipient in terms.recipients if recipient.fingerprint == target.fingerprint]
    return terms.digest == digest_of(content) and bool(values) and values[0] in (None, _value(target, run))


def _value(target: Target, run: RoutineRun) -> str | None:
    with suppress(DawnpatrolError):
        return digest_of(f"{run.run_id} {filled_in(target.address)}".encode(errors="replace"))[:16]
    return None


def _difference(old: Terms, new: Terms) -> str | None:
    if changed := [word for name, word in _NAMES.items() if getattr(old, name) != getattr(new, name)]:
        return changed[0]
    # A variable that was not set when the output was offered is bound by its name alone.
    is_same = len(old.recipients) == len(new.recipients) and all(
        before.fingerprint == after.fingerprint and before.value in (None, after.value)
        for before, after in zip(old.recipients, new.recipients, strict=True)
    )
    return None if is_same else "recipients"


def _without_pending(run: RoutineRun) -> RoutineRun:
    return run.but(parcels=tuple(p for p in run.parcels if p.carries == "event" or p.state != "pending"))
