"""Queue a run's deliveries, and build the message that each one stands for."""

from collections.abc import Iterable
from typing import Literal

from routines.core.job_files import digest_of
from routines.delivery.senders.protocol import OutgoingMessage
from state.config.delivery_target import DeliveryTarget
from state.models.delivery import Delivery
from state.models.run_record import RunRecord

_UNREMARKABLE = ("silent", "skipped", "locked")
_EVENT_FIELDS = {
    "status", "trigger", "due_at", "missed", "started_at", "ended_at", "reason", "agent", "attempts", "cost",
    "sources", "items", "errors", "digest", "triage_status",
}  # fmt: skip


def with_output_for(run: RunRecord, targets: Iterable[DeliveryTarget]) -> RunRecord:
    """Queue the output. One that is edited and approved anew is another message, so its digest is in the key."""
    return _with_deliveries(run, "output", targets, run.approval_request.scope.digest if run.approval_request else "")


def with_event_for(run: RunRecord, targets: Iterable[DeliveryTarget]) -> RunRecord:
    """Queue the end event. A webhook gets every ending, and people only those that say something."""
    return _with_deliveries(run, "event", (t for t in targets if t.webhook or run.status not in _UNREMARKABLE), "")


def output_message(run: RunRecord, delivery: Delivery, subject: str, text: str) -> OutgoingMessage:
    fields: dict[str, object] = {"type": "output"}
    if approval := run.approval:
        fields |= {"mode": approval.scope.mode, "approved_by": approval.by, "approved_at": approval.at.isoformat()}
    return OutgoingMessage(delivery.key, run.routine, run.run_id, run.started_at, subject, text, run.missing, fields)


def event_message(run: RunRecord, delivery: Delivery) -> OutgoingMessage:
    said = how_to_approve(run) if run.status == "awaiting-approval" and run.digest else run.reason
    text = f"Run {run.run_id} ended: {run.status}. {said}".strip()
    fields = {"type": "end", **run.model_dump(mode="json", include=_EVENT_FIELDS)}
    return OutgoingMessage(delivery.key, run.routine, run.run_id, run.started_at, run.status, text, run.missing, fields)


def how_to_approve(run: RunRecord) -> str:
    return f"To let it go on: dawnpatrol approve {run.run_id}"


def _with_deliveries(
    run: RunRecord, carries: Literal["output", "event"], targets: Iterable[DeliveryTarget], version: str
) -> RunRecord:
    deliveries = {delivery.key: delivery for delivery in run.deliveries}
    for target in targets:
        key = f"{run.run_id}-{digest_of(f'{carries} {target.fingerprint} {version}'.encode())[:12]}"
        new = Delivery(key=key, carries=carries, label=target.label, fingerprint=target.fingerprint, home=run.home)
        deliveries.setdefault(key, new)
    return run.but(deliveries=tuple(deliveries.values()))
