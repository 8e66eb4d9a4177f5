"""Tell people that an output waits for them: one comment per request, with its scope and never the output."""

from collections.abc import Iterator
from itertools import islice

from gateways.errors import DawnpatrolError
from gateways.github import Json
from gateways.hosting import Hosting
from lanes.publish.notices import items_with_marker, notify_once
from routines.core.marked_issue import find_or_create
from routines.runner.context import RoutineContext
from state.markers import OUTPUT_MARKER, is_output_body, notice_marker
from state.markup import code, commands, inline, link
from state.models.approval import ApprovalRequest
from state.models.command import APPROVE
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

TITLE = "dawnpatrol approvals"
_KEY = "approvals"
_ABOUT = (
    "When a routine's output needs approval, a comment here says so. Subscribe to hear of them.\n\n"
    "Anyone with write access can approve, with the command that the comment gives."
)


def announce_requests(context: RoutineContext) -> list[str]:
    """Announce the new requests, and return any error. The next job tries a failed one again."""
    for run in context.state.runs:
        request = run.approval_request
        if request and not request.is_announced and run.awaits_approval and run.home == context.local.home:
            try:
                _announce(context, run, request)
            except DawnpatrolError as error:
                return [f"Nobody was told that run {run.run_id} awaits approval: {error}"]
    return []


def describe_request(run: RunRecord, web_url: str) -> str:
    assert run.approval_request is not None
    scope, voided = run.approval_request.scope, inline(run.approval_request.voided)
    rows = {
        "Stage": scope.stage,
        "Mode": scope.mode,
        "Subject": scope.subject,
        "To": ", ".join(recipient.label for recipient in scope.recipients) or "nobody; any later stage may use it",
        "Missing sources": ", ".join(run.missing),
        "Digest": scope.whole_digest,
    }
    page = f"{web_url}/actions/runs/{run.workflow_run}" if run.workflow_run else None
    parts = [
        f"Run {code(run.run_id)} of {code(run.routine)} awaits approval. {voided}".rstrip(),
        "\n".join(f"- {name}: {code(value)}" for name, value in rows.items() if value),
        f"Read its output in {link('the workflow run', page)}. To approve it, comment on any issue:",
        commands(f"/dawnpatrol {APPROVE} {run.run_id}"),
        "To reject it, add `--reject` to that line. With `--reject --reason TEXT`, it is written again.",
    ]
    return "\n\n".join(parts)


def _announce(context: RoutineContext, run: RunRecord, request: ApprovalRequest) -> None:
    hosting = context.hosting()
    assert hosting is not None
    number = _approvals_issue(hosting, context.state.approvals_issue)
    key = f"offer:{run.run_id}:{request.requested_at.timestamp():.0f}"
    notify_once(hosting, number, {key: describe_request(run, hosting.web_url)}, "")

    def noted(state: RoutineState) -> RoutineState:
        stored = state.find(run.run_id)
        if stored and stored.approval_request == request:
            state = state.with_run(stored.but(approval_request=request.but(is_announced=True)))
        return state.but(approvals_issue=number)

    context.store.update(noted, f"Announce the request of {run.run_id}")


def _approvals_issue(hosting: Hosting, known: int | None) -> int:
    """Find or create the issue for requests. A closed one is kept, since its subscribers still hear."""

    def search() -> Iterator[Json]:
        issues = hosting.github.items("/issues", state="open", sort="created", direction="asc")
        ours = (item for item in issues if "pull_request" not in item and is_output_body(item.get("body")))
        return islice(items_with_marker(hosting.github, ours, {_KEY}), 1)

    # The first marker keeps it out of triage.
    body = "\n\n".join([OUTPUT_MARKER, _ABOUT, notice_marker([_KEY])])
    found, _ = find_or_create(hosting, {"title": TITLE, "body": body}, search, [known])
    return int(found[0]["number"])
