"""A routine's run, for a person or a program."""

from dawnpatrol.views import output
from routines.delivery.messages import how_to_approve
from routines.runner.context import RoutineContext
from state.models.routine_state import ApprovalScope, RoutineRun

_AS_STORED = {
    "run_id", "routine", "trigger", "due_at", "missed", "started_at", "ended_at", "reason", "agent", "attempts",
    "cost", "sources", "items", "errors", "triage_status", "digest", "artifact", "basis", "withdrawn",
}  # fmt: skip
_FINE = ("done", "silent", "skipped", "locked", "awaiting-approval", "running")


def status_of(run: RoutineRun) -> str:
    """Its end event stays as it was, but a list should say what still waits."""
    if run.hold is None or run.status == "failed":
        return run.status
    if run.withdrawn and run.delivery != "delivered":
        return "skipped"
    return "awaiting-approval" if run.awaits_approval else "done"


def went_well(run: RoutineRun) -> bool:
    return run.status in _FINE and run.delivery != "delivery-failed"


def as_json(desk: RoutineContext, run: RoutineRun) -> dict[str, object]:
    files = {"output": desk.outbox.path_of(run), "log": desk.outbox.log_of(run)}
    parcels = [parcel.model_dump(mode="json", exclude={"fingerprint", "home"}) for parcel in run.parcels]
    return {
        **run.model_dump(mode="json", include=_AS_STORED),
        "status": status_of(run),
        **{name: str(path) if path.exists() else None for name, path in files.items()},
        "delivery": run.delivery,
        "deliveries": parcels,
        "approval": _approval(run),
    }


def report_troubles(run: RoutineRun) -> None:
    for error in run.errors:
        (output.say_warning if run.status in _FINE else output.say_error)(f"{run.routine}: {error}")


def describe(desk: RoutineContext, run: RoutineRun) -> str:
    path = desk.outbox.path_of(run)
    lines = [f"{run.routine}: {status_of(run)} ({run.run_id})", *filter(None, [note_on(run)])]
    if path.exists() and run.status != "silent":
        lines.append(f"output: {path}")
    lines += [f"{p.label}: {p.error or p.state}" for p in run.parcels if p.carries == "output"]
    if run.cost is not None:
        lines.append(f"cost: ${run.cost:.2f}")
    return "\n  ".join(lines)


def note_on(run: RoutineRun) -> str:
    if run.withdrawn:
        return f"Withdrawn. {run.withdrawn}"
    if run.hold and run.hold.approval:
        return f"Approved by {run.hold.approval.by}."
    missing = f"Missing: {', '.join(run.missing)}." if run.missing and run.has_output else ""
    notes = [run.hold.voided, how_to_approve(run)] if run.hold else [run.reason]
    return " ".join(filter(None, [missing, *notes]))


def describe_terms(terms: ApprovalScope) -> str:
    recipients = ", ".join(recipient.label for recipient in terms.recipients) or "nobody; the next stage may use it"
    rows = {
        "stage": terms.stage,
        "mode": terms.mode,
        "subject": terms.subject,
        "to": recipients,
        "digest": terms.digest,
    }
    return "\n".join(f"  {name + ':':<9}{value}" for name, value in rows.items() if value)


def _approval(run: RoutineRun) -> dict[str, object] | None:
    if run.hold is None:
        return None
    given = run.hold.approval
    return {
        "state": "withdrawn" if run.withdrawn else "approved" if given else "awaiting",
        **run.hold.offer.model_dump(mode="json", exclude={"recipients"}),
        "recipients": [recipient.label for recipient in run.hold.offer.recipients],
        **(given.model_dump(mode="json", include={"by", "at"}) if given else {"by": None, "at": None}),
        "voided": run.hold.voided,
    }
