"""Show a routine's run as text or JSON."""

from dawnpatrol.views import output
from routines.delivery.messages import how_to_approve
from routines.runner.context import RoutineContext
from routines.runner.outbox import Outbox
from state.markup import one_line
from state.models.run_record import RunRecord

_STORED_FIELDS = {
    "run_id", "routine", "trigger", "due_at", "missed", "started_at", "ended_at", "reason", "agent", "attempts",
    "cost", "sources", "items", "errors", "triage_status", "digest", "artifact", "upstream", "withdrawn",
    "subject", "job", "revision", "rejection",
}  # fmt: skip
_GOOD_STATUSES = ("done", "silent", "skipped", "locked", "awaiting-approval", "running")


def status_of(run: RunRecord) -> str:
    """Return a run's status as it is now: an approval or a withdrawal changes it after the end event."""
    if run.approval_request is None or run.status == "failed":
        return run.status
    if run.withdrawn and run.delivery_status != "delivered":
        return "skipped"
    return "awaiting-approval" if run.awaits_approval else "done"


def name_of(run: RunRecord) -> str:
    return f"{run.routine} for {run.subject}" if run.job else run.routine


def went_well(run: RunRecord) -> bool:
    return run.status in _GOOD_STATUSES and run.delivery_status != "delivery-failed"


def as_json(outbox: Outbox, run: RunRecord) -> dict[str, object]:
    files = {"output": outbox.path_of(run), "log": outbox.log_of(run), "patch": outbox.patch_of(run)}
    deliveries = [delivery.model_dump(mode="json", exclude={"fingerprint", "home"}) for delivery in run.deliveries]
    return {
        **run.model_dump(mode="json", include=_STORED_FIELDS),
        "status": status_of(run),
        **{name: str(path) if path.exists() else None for name, path in files.items()},
        "verdict": run.patch.verdict if run.patch else None,
        "delivery": run.delivery_status,
        "deliveries": deliveries,
        "approval": _approval(run),
    }


def all_as_json(context: RoutineContext, runs: list[RunRecord]) -> list[dict[str, object]]:
    return [as_json(context.local.outbox, run) for run in runs]


def print_errors(run: RunRecord) -> None:
    for error in run.errors:
        (output.say_warning if run.status in _GOOD_STATUSES else output.say_error)(f"{name_of(run)}: {error}")


def describe(context: RoutineContext, run: RunRecord) -> str:
    path = context.local.outbox.path_of(run)
    lines = [f"{name_of(run)}: {status_of(run)} ({run.run_id})", *filter(None, [note_on(run)])]
    if path.exists() and run.status != "silent":
        lines.append(f"output: {path}")
    if (patch := context.local.outbox.patch_of(run)).exists():
        lines.append(f"patch: {patch}" + (f" ({run.patch.verdict})" if run.patch and run.patch.verdict else ""))
    lines += [f"{d.label}: {d.summary}" for d in run.deliveries if d.carries == "output"]
    if run.cost is not None:
        lines.append(f"cost: ${run.cost:.2f}")
    return "\n  ".join(lines)


def note_on(run: RunRecord) -> str:
    if run.withdrawn:
        return f"Withdrawn. {run.withdrawn} {one_line(run.rejection.reason) if run.rejection else ''}".rstrip()
    if run.approval:
        return f"Approved by {run.approval.by}."
    missing = f"Missing: {', '.join(run.missing)}." if run.missing and run.has_output else ""
    notes = [run.approval_request.voided, how_to_approve(run)] if run.approval_request else [run.reason]
    return " ".join(filter(None, [missing, *notes]))


def describe_scope(run: RunRecord) -> str:
    assert run.approval_request is not None
    scope = run.approval_request.scope
    recipients = ", ".join(recipient.label for recipient in scope.recipients) or "nobody; any later stage may use it"
    rows = {
        "stage": scope.stage,
        "mode": scope.mode,
        "subject": scope.subject,
        "to": recipients,
        "digest": scope.whole_digest,
    }
    return "\n".join(f"  {name + ':':<9}{value}" for name, value in rows.items() if value)


def describe_patch(context: RoutineContext, run: RunRecord) -> str:
    """Show the patch that an approval would bind, and what the verifier says against it."""
    from routines.draft.stored import patch_and_receipt  # slow to import, and few runs have a patch

    patch, receipt = patch_and_receipt(context, run)
    doubts = [" ".join(filter(None, [check.detail, check.path])) for check in (*receipt.objections, *receipt.notes)]
    return "\n".join([patch.decode(errors="replace"), f"Verdict: {receipt.verdict}", *doubts])


def _approval(run: RunRecord) -> dict[str, object] | None:
    if run.approval_request is None:
        return None
    approval = run.approval
    return {
        "state": "withdrawn" if run.withdrawn else "approved" if approval else "awaiting",
        **run.approval_request.scope.model_dump(mode="json", exclude={"recipients"}),
        "digest": run.approval_request.scope.whole_digest,
        "recipients": [recipient.label for recipient in run.approval_request.scope.recipients],
        **(approval.model_dump(mode="json", include={"by", "at"}) if approval else {"by": None, "at": None}),
        "voided": run.approval_request.voided,
    }
