"""Each output that awaits approval: what is being decided, and with `--with-output` its text and diff."""

from collections.abc import Iterator

from dawnpatrol.report.facts import Fact, NeedFacts
from dawnpatrol.report.records import StoredRecords
from dawnpatrol.report.routines import output_of
from dawnpatrol.views.run_view import name_of
from gateways.files import decode
from routines.core.job_files import digest_of
from routines.runner.outbox import Outbox
from state.models.approval import ApprovalScope
from state.models.run_record import RunRecord


def approvals_in(records: StoredRecords, outbox: Outbox | None) -> Iterator[NeedFacts]:
    """Without an `outbox`, no output is shown."""
    for run in records.routine_state.runs:
        if run.approval_request and run.awaits_approval:
            scope = run.approval_request.scope
            patch = outbox.patch_of(run) if outbox else None
            yield NeedFacts(
                kind="approval",
                title=name_of(run) if run.job else f"{run.routine}: {scope.subject or 'its output waits for approval'}",
                detail=f"{_what_follows(records, run, scope)} {run.approval_request.voided}",
                since=run.approval_request.requested_at,
                url=records.link("actions/runs", run.workflow_run),
                link="Read it in its workflow run" if run.workflow_run else "",
                command=f"dawnpatrol approve {run.run_id}",
                covers=tuple(_covers(records, run, scope, outbox)),
                output=output_of(outbox, run) if outbox else "",
                patch=decode(patch.read_bytes()) if patch and patch.exists() else "",
            )


def _what_follows(records: StoredRecords, run: RunRecord, scope: ApprovalScope) -> str:
    later = [f"`{stage.name}`" for stage in records.catalog.routines.values() if stage.after == run.routine]
    results = [
        f"it goes to {', '.join(recipient.label for recipient in scope.recipients)}" if scope.recipients else "",
        f"{', '.join(later)} may build on it" if later else "",
    ]
    return f"Once approved, {', and '.join(filter(None, results)) or 'it stays in the outbox: it has no target'}."


def _covers(records: StoredRecords, run: RunRecord, scope: ApprovalScope, outbox: Outbox | None) -> Iterator[Fact]:
    for name, value in (("Stage", scope.stage), ("Subject", scope.subject), ("Mode", scope.mode)):
        if value:
            yield Fact(text=f"{name}: {value}")
    yield Fact(
        text=f"{'The output and the patch' if run.patch else 'The output'} with the digest `{scope.whole_digest[:12]}`"
    )
    if run.patch and run.patch.verdict:
        yield Fact(text=f"The verifier found the patch {run.patch.verdict}")
    if run.revision:
        # A reason may quote the output.
        rejected = records.routine_state.find(run.revises or "")
        asked = (
            f", after the feedback: {rejected.rejection.reason}" if outbox and rejected and rejected.rejection else ""
        )
        yield Fact(text=f"Revision {run.revision}{asked}")
    if run.missing:
        yield Fact(text=f"Made without the sources {', '.join(run.missing)}", basis="not checked", tone="warn")
    if outbox and (content := outbox.read(run)) is not None and digest_of(content) != scope.digest:
        yield Fact(
            text="It was edited since then. The text below is the new one, which `approve` asks about", tone="warn"
        )
