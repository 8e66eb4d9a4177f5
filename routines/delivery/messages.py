"""Queue a run's deliveries, and build each one's message. Its words are plain text, which the sender escapes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from routines.core.job_files import digest_of
from state.config.delivery_target import DeliveryTarget
from state.markup import one_line
from state.models.delivery import Delivery, Notice
from state.models.run_record import RunRecord

_UNREMARKABLE = ("silent", "skipped", "locked")
_NOTICE_WORDS = {"approval": "approved", "rejection": "rejected", "withdrawal": "withdrawn"}
_EVENT_FIELDS = {
    "status", "trigger", "due_at", "missed", "started_at", "ended_at", "reason", "agent", "attempts", "cost",
    "sources", "items", "errors", "digest", "triage_status",
}  # fmt: skip


@dataclass(frozen=True)
class OutgoingMessage:
    key: str
    """Identifies the message, and is the same on every retry."""
    routine: str
    run_id: str
    created_at: datetime
    subject: str
    """May be empty."""
    text: str
    """Outside text."""
    missing: tuple[str, ...] = ()
    """Sources that could not be read, which whoever reads the text must be told."""
    fields: Mapping[str, object] = field(default_factory=dict)
    """More for a program to read, such as `type` and `status`."""


def headline(message: OutgoingMessage) -> str:
    return one_line(": ".join(filter(None, [message.routine, message.subject.strip()])))


def missing_notice(message: OutgoingMessage) -> str:
    if not message.missing:
        return ""
    return one_line(f"Incomplete, as these sources could not be read: {', '.join(message.missing)}", 1000)


def cut_notice(message: OutgoingMessage) -> str:
    return f"Cut to fit. The whole text is in the output of run {message.run_id}."


def fitted(text: str, render: Callable[[str], str], max_bytes: int) -> tuple[str, bool]:
    """Render as much of the text as fits in `max_bytes` bytes, and say whether it was cut.

    Cut before rendering, which keeps every escape and fence whole. Bytes bound any count of characters.
    """
    kept = text[:max_bytes]
    while (size := len((rendered := render(kept)).encode())) > max_bytes:
        kept = kept[: len(kept) * max_bytes // size]
    return rendered, len(kept) < len(text)


def with_output_for(run: RunRecord, targets: Iterable[DeliveryTarget]) -> RunRecord:
    """Queue the output. One that is edited and approved anew is another message, so its digest is in the key."""
    return _with_deliveries(run, "output", targets, run.approval_request.scope.digest if run.approval_request else "")


def with_event_for(run: RunRecord, targets: Iterable[DeliveryTarget]) -> RunRecord:
    """Queue the end event. A webhook gets every ending, and people only those that say something."""
    return _with_deliveries(run, "event", (t for t in targets if t.webhook or run.status not in _UNREMARKABLE), "")


def with_notices(before: RunRecord, run: RunRecord, targets: Iterable[DeliveryTarget], now: datetime) -> RunRecord:
    """Queue a notice of the approval, rejection or withdrawal since `before`, for the targets that asked for such."""
    if (notice := _notice_of(before, run, now)) is None:
        return run
    wanted = (target for target in targets if f"{notice.type}s" in target.also)
    # An output can be approved, edited and approved again within one second.
    version = f"{notice.model_dump_json()} {sum(delivery.notice is not None for delivery in run.deliveries)}"
    return _with_deliveries(run, "event", wanted, version, notice)


def output_message(run: RunRecord, delivery: Delivery, subject: str, text: str) -> OutgoingMessage:
    fields: dict[str, object] = {"type": "output", **({"mode": run.mode} if run.mode else {})}
    if approval := run.approval:
        fields |= {"mode": approval.scope.mode, "approved_by": approval.by, "approved_at": approval.at.isoformat()}
    return OutgoingMessage(delivery.key, run.routine, run.run_id, run.started_at, subject, text, run.missing, fields)


def event_message(run: RunRecord, delivery: Delivery) -> OutgoingMessage:
    name = f"Run {run.run_id}" + (f" for {run.subject}" if run.job else "")
    if notice := delivery.notice:
        subject: str = _NOTICE_WORDS[notice.type]
        text = f"{name} was {subject}{f' by {notice.by}' if notice.by else ''}. {notice.reason}"
        fields = notice.model_dump(mode="json")
    else:
        said = how_to_approve(run) if run.status == "awaiting-approval" and run.digest else run.reason
        subject, text = run.status, f"{name} ended: {run.status}. {said}"
        fields = {"type": "end", **run.model_dump(mode="json", include=_EVENT_FIELDS)}
    if run.job:
        fields["job"] = {"id": run.job, "subject": run.subject}
    return OutgoingMessage(
        delivery.key, run.routine, run.run_id, run.started_at, subject, text.strip(), run.missing, fields
    )


def how_to_approve(run: RunRecord) -> str:
    return f"To let it go on: dawnpatrol approve {run.run_id}"


def _notice_of(before: RunRecord, run: RunRecord, now: datetime) -> Notice | None:
    if run.rejection and not before.rejection:
        return Notice(type="rejection", at=run.rejection.at, by=run.rejection.by, reason=run.rejection.reason)
    if run.approval and not before.approval:
        return Notice(type="approval", at=run.approval.at, by=run.approval.by)
    if run.delivery_status == "delivered":
        return None  # What has arrived cannot be taken back.
    if run.withdrawn and not before.withdrawn:
        return Notice(type="withdrawal", at=now, reason=run.withdrawn)
    if before.approval and run.approval_request and not run.approval:
        return Notice(type="withdrawal", at=now, reason=f"{run.approval_request.voided} It awaits approval again.")
    return None


def _with_deliveries(
    run: RunRecord,
    carries: Literal["output", "event"],
    targets: Iterable[DeliveryTarget],
    version: str,
    notice: Notice | None = None,
) -> RunRecord:
    deliveries = {delivery.key: delivery for delivery in run.deliveries}
    for target in targets:
        key = f"{run.run_id}-{digest_of(f'{carries} {target.fingerprint} {version}'.encode())[:12]}"
        new = Delivery(key=key, carries=carries, label=target.label, fingerprint=target.fingerprint, home=run.home)
        deliveries.setdefault(key, new.but(notice=notice))
    return run.but(deliveries=tuple(deliveries.values()))
