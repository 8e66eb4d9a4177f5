"""What goes into the delivery queue, and the message that each parcel stands for."""

from collections.abc import Iterable
from typing import Literal

from routines.delivery.senders.protocol import Message
from routines.runner.outbox import digest_of
from state.config.delivery_target import DeliveryTarget
from state.models.routine_state import Delivery, RoutineRun

_UNREMARKABLE = ("silent", "skipped", "locked")
_EVENT_FIELDS = {
    "status", "trigger", "due_at", "missed", "started_at", "ended_at", "reason", "agent", "attempts", "cost",
    "sources", "items", "errors", "digest", "triage_status",
}  # fmt: skip


def with_output_for(run: RoutineRun, targets: Iterable[DeliveryTarget]) -> RoutineRun:
    """An edited output that is approved anew is another message, so its digest is in the key."""
    return _with_parcels(run, "output", targets, run.hold.offer.digest if run.hold else "")


def with_event_for(run: RoutineRun, targets: Iterable[DeliveryTarget]) -> RoutineRun:
    """A program hears of every ending; people only of those that say something."""
    return _with_parcels(run, "event", (t for t in targets if t.webhook or run.status not in _UNREMARKABLE), "")


def output_message(run: RoutineRun, parcel: Delivery, subject: str, text: str) -> Message:
    fields: dict[str, object] = {"type": "output"}
    if run.hold and (approval := run.hold.approval):
        fields |= {"mode": approval.terms.mode, "approved_by": approval.by, "approved_at": approval.at.isoformat()}
    return Message(parcel.key, run.routine, run.run_id, run.started_at, subject, text, run.missing, fields)


def event_message(run: RoutineRun, parcel: Delivery) -> Message:
    said = how_to_approve(run) if run.status == "awaiting-approval" and run.digest else run.reason
    text = f"Run {run.run_id} ended: {run.status}. {said}".strip()
    fields = {"type": "end", **run.model_dump(mode="json", include=_EVENT_FIELDS)}
    return Message(parcel.key, run.routine, run.run_id, run.started_at, run.status, text, run.missing, fields)


def how_to_approve(run: RoutineRun) -> str:
    return f"To let it go on: dawnpatrol approve {run.run_id}"


def _with_parcels(
    run: RoutineRun, carries: Literal["output", "event"], targets: Iterable[DeliveryTarget], version: str
) -> RoutineRun:
    parcels = {parcel.key: parcel for parcel in run.parcels}
    for target in targets:
        key = f"{run.run_id}-{digest_of(f'{carries} {target.fingerprint} {version}'.encode())[:12]}"
        new = Delivery(key=key, carries=carries, label=target.label, fingerprint=target.fingerprint, home=run.home)
        parcels.setdefault(key, new)
    return run.but(parcels=tuple(parcels.values()))
