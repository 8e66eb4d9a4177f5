"""Decide whether an output may still be sent or built on. This is asked right before either."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from gateways.errors import DawnpatrolError
from routines.delivery.messages import with_notices
from routines.runner.local_routines import LocalRoutines
from state.config.delivery_target import DeliveryTarget, filled_in
from state.config.routine import Routine
from state.models.approval import ApprovalRequest, ApprovalScope, Recipient
from state.models.base import short_digest
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord, UpstreamRef

_SCOPE_WORDS = {"routine": "routine", "stage": "chain", "mode": "mode", "subject": "subject", "digest": "output"}
_NOT_IN_DIGEST: dict[str, Any] = {"scope": {"recipients": {"__all__": {"value"}}, "patch": True}}
"""Left out of an approval's digest: an address may be filled in later, and a run's patch never changes."""


def revalidated(local: LocalRoutines, state: RoutineState, run: RunRecord, now: datetime) -> RunRecord:
    """Bring a run up to date: withdraw it if its upstream output changed, and void an approval whose scope did."""
    if run.withdrawn or not run.has_output or (run.job and state.open_job(run.job) is None):
        return run
    return with_notices(run, _revalidated(local, state, run, now), local.report_to, now)


def _revalidated(local: LocalRoutines, state: RoutineState, run: RunRecord, now: datetime) -> RunRecord:
    if run.upstream and (reason := _why_stale(local, state, run.upstream, run.job, now)):
        is_still_sent = _is_being_retried(local, state, run, run.upstream)
        return run.but(withdrawn=reason, rewind=None) if is_still_sent else withdrawn(run, reason)
    routine = local.catalog.routines.get(run.routine)
    # Another clone's files may be older, so it never rewrites a request. It only refuses to act on one that differs.
    if routine is None or run.home != local.home or (run.approval_request is None and not routine.needs_approval):
        return run
    is_built_on = any(other.after == run.routine for other in local.catalog.routines.values())
    if run.delivery_status == "delivered" and not is_built_on:
        return run
    is_newest = state.newest_output(run.routine, run.job) == state.find(run.run_id)
    if is_built_on and not routine.deliver and run.approval_request and not is_newest:
        # A later stage takes only the newest, so approving this one would lead nowhere.
        return run if has_been_used(state, run) else withdrawn(run, "A newer output took its place before it was used.")
    if (digest := local.current_digest(run)) is None:
        return withdrawn(run, "Its output was removed from the outbox.")
    return _with_request(run, _scope_of(local, routine, run, digest), now)


def withdrawn(run: RunRecord, reason: str) -> RunRecord:
    if run.delivery_status == "delivered":
        return run.but(withdrawn=reason, rewind=None)
    request = run.approval_request
    if request and request.approval:
        request = request.but(approval=None, voided=reason)
    deliveries = (d.but(state="void") if d.carries == "output" and d.state == "pending" else d for d in run.deliveries)
    return run.but(withdrawn=reason, approval_request=request, deliveries=tuple(deliveries))


def has_been_used(state: RoutineState, run: RunRecord) -> bool:
    """Tell whether an output has arrived somewhere, itself or through a later stage."""
    later = (other for other in state.runs if other.upstream and other.upstream.run_id == run.run_id)
    return run.delivery_status == "delivered" or any(
        has_been_used(state, other)
        or (other.status in ("done", "silent") and other.delivery_status != "delivery-failed")
        for other in later
    )


def upstream_ref(run: RunRecord, digest: str) -> UpstreamRef:
    approval = run.approval
    approval_digest = short_digest(approval.model_dump_json(exclude=_NOT_IN_DIGEST)) if approval else None
    return UpstreamRef(routine=run.routine, run_id=run.run_id, digest=digest, approval=approval_digest)


def why_not_approved(local: LocalRoutines, run: RunRecord, digest: str) -> str | None:
    """Check, by this clone's files, that the approval covers the very bytes that are about to be used."""
    routine = local.catalog.get(run.routine)
    if run.approval_request is None and not routine.needs_approval:
        return None
    if run.approval is None:
        return "It needs an approval"
    changed = _difference(run.approval.scope, _scope_of(local, routine, run, digest))
    return f"Its approval does not cover the {changed} that this clone has" if changed else None


def is_approved_address(run: RunRecord, target: DeliveryTarget) -> bool:
    recipients = run.approval.scope.recipients if run.approval else ()
    return all(
        r.value in (None, _address_digest(target, run)) for r in recipients if r.fingerprint == target.fingerprint
    )


def _with_request(run: RunRecord, scope: ApprovalScope, now: datetime) -> RunRecord:
    if (request := run.approval_request) is None:
        return _without_pending(run).but(approval_request=ApprovalRequest(scope=scope, requested_at=now))
    if not (changed := _difference(request.scope, scope)):
        # A variable that has been set since is bound from now on.
        approval = request.approval and request.approval.but(scope=scope)
        return run.but(approval_request=request.but(scope=scope, approval=approval))
    voided = f"Its {changed} changed after it was approved." if request.approval else request.voided
    # Whatever this clock says, the comment that gave the old approval is not later than the new request.
    now = max(now, request.approval.at if request.approval else request.requested_at)
    return _without_pending(run).but(approval_request=ApprovalRequest(scope=scope, requested_at=now, voided=voided))


def _why_stale(
    local: LocalRoutines, state: RoutineState, upstream: UpstreamRef, job: str | None, now: datetime
) -> str | None:
    newest = state.newest_output(upstream.routine, job)
    used = state.find(upstream.run_id) or newest
    # Only its home can tell which edit of an output without approval is the current one.
    is_unseen = used is not None and used == newest and used.run_id == upstream.run_id and not local.knows_edits(used)
    if (
        newest is None
        or used is None
        or not (is_unseen or set(map(local.current_digest, (newest, used))) == {upstream.digest})
    ):
        return f"The output of `{upstream.routine}` changed after this was built on it."
    used = revalidated(local, state, used, now)
    if used.withdrawn:
        return f"The output of `{upstream.routine}` that this was built on was withdrawn."
    if used.awaits_approval or upstream_ref(used, upstream.digest).approval != upstream.approval:
        return f"The approval of `{upstream.routine}` that this was built on no longer holds."
    return None


def _is_being_retried(local: LocalRoutines, state: RoutineState, run: RunRecord, upstream: UpstreamRef) -> bool:
    """Tell whether a message is still sent after a new upstream run: it is being retried, and needs no approval."""
    was_tried = any(delivery.carries == "output" and delivery.attempts for delivery in run.pending)
    used = state.find(upstream.run_id)
    is_unedited = used is not None and local.current_digest(used) == upstream.digest
    return was_tried and is_unedited and not (run.approval_request or upstream.approval)


def _scope_of(local: LocalRoutines, routine: Routine, run: RunRecord, digest: str) -> ApprovalScope:
    chain = [routine.name]
    while (stage := local.catalog.routines.get(chain[0])) and stage.after:
        chain.insert(0, stage.after)
    request = run.approval_request
    known = {old.fingerprint: old.value for old in request.scope.recipients} if request else {}
    recipients = (
        Recipient(
            label=target.label,
            fingerprint=target.fingerprint,
            # An approver's own variables say nothing about where another machine would send it.
            value=(_address_digest(target, run) if run.home == local.home else None) or known.get(target.fingerprint),
        )
        for target in routine.deliver
    )
    return ApprovalScope(
        routine=routine.name,
        stage=" > ".join(chain),
        mode=run.mode or routine.mode,
        subject=run.subject if run.job else routine.subject,
        digest=digest,
        patch=run.patch.digest if run.patch else "",
        recipients=tuple(sorted(recipients, key=lambda recipient: recipient.fingerprint)),
    )


def _address_digest(target: DeliveryTarget, run: RunRecord) -> str | None:
    with suppress(DawnpatrolError):
        return short_digest(f"{run.run_id} {filled_in(target.address)}")
    return None


def _difference(old: ApprovalScope, new: ApprovalScope) -> str | None:
    if changed := [word for name, word in _SCOPE_WORDS.items() if getattr(old, name) != getattr(new, name)]:
        return changed[0]
    is_same = len(old.recipients) == len(new.recipients) and all(
        before.fingerprint == after.fingerprint and before.value in (None, after.value)
        for before, after in zip(old.recipients, new.recipients, strict=True)
    )
    return None if is_same else "recipients"


def _without_pending(run: RunRecord) -> RunRecord:
    return run.but(deliveries=tuple(d for d in run.deliveries if d.carries == "event" or d.state != "pending"))
