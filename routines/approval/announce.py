"""Tell people that an output waits for them: one comment per offer, with its terms and never the output."""

from gateways.errors import DawnpatrolError
from gateways.github import Json
from gateways.hosting import Hosting
from lanes.publish.notices import items_with_marker, notify_once
from routines.runner.context import RoutineContext
from state.markers import OUTPUT_MARKER, is_output_body, notice_marker
from state.markup import code, commands, inline, link
from state.models.command import APPROVE
from state.models.routine_state import ApprovalRequest, RoutineRun, RoutineState

TITLE = "dawnpatrol approvals"
_KEY = "approvals"
_ABOUT = (
    "When a routine's output needs approval, a comment here says so. Subscribe to hear of them.\n\n"
    "Anyone with write access can approve, with the command that the comment gives."
)
_SECONDS = 120


def announce_offers(desk: RoutineContext, hosting: Hosting) -> list[str]:
    """Returns errors. An offer that could not be announced is tried again by the next beat."""
    for run in desk.book.runs:
        if run.home == desk.home and run.awaits_approval and run.hold and not run.hold.is_announced:
            try:
                _announce(desk, hosting, run, run.hold)
            except DawnpatrolError as error:
                return [f"Nobody was told that run {run.run_id} awaits approval: {error}"]
    return []


def describe_offer(run: RoutineRun, web_url: str) -> str:
    assert run.hold is not None
    terms = run.hold.offer
    rows = {
        "Stage": terms.stage,
        "Mode": terms.mode,
        "Subject": terms.subject,
        "To": ", ".join(recipient.label for recipient in terms.recipients) or "the next stage",
        "Missing sources": ", ".join(run.missing),
        "Digest": terms.digest,
    }
    page = f"{web_url}/actions/runs/{run.workflow_run}" if run.workflow_run else None
    parts = [
        f"Run {code(run.run_id)} of {code(run.routine)} awaits approval. {inline(run.hold.voided)}".rstrip(),
        "\n".join(f"- {name}: {code(value)}" for name, value in rows.items() if value),
        f"Read its output in {link('the workflow run', page)}. To approve it, comment on any issue:",
        commands(f"/dawnpatrol {APPROVE} {run.run_id}"),
    ]
    return "\n\n".join(parts)


def _announce(desk: RoutineContext, hosting: Hosting, run: RoutineRun, hold: ApprovalRequest) -> None:
    desk.deadline.reset(_SECONDS)
    number = _issue(desk, hosting)
    key = f"offer:{run.run_id}:{hold.offered_at.timestamp():.0f}"
    notify_once(hosting, number, {key: describe_offer(run, hosting.web_url)}, "")

    def noted(book: RoutineState) -> RoutineState:
        stored = book.find(run.run_id)
        if stored and stored.hold == hold:
            book = book.recording(stored.but(hold=hold.but(is_announced=True)))
        return book.but(approvals_issue=number)

    desk.update(noted, f"Announce the offer of {run.run_id}")


def _issue(desk: RoutineContext, hosting: Hosting) -> int:
    """A closed one is kept, since its subscribers still hear."""
    github, known = hosting.github, desk.book.approvals_issue
    if known and (found := github.find(f"/issues/{known}")) and github.is_here(found):
        return known

    def look() -> Json | None:
        issues = github.items("/issues", state="open", sort="created", direction="asc")
        ours = (item for item in issues if "pull_request" not in item and is_output_body(item.get("body")))
        return next(items_with_marker(github, ours, {_KEY}), None)

    # The first marker keeps it out of triage.
    body = "\n\n".join([OUTPUT_MARKER, _ABOUT, notice_marker([_KEY])])
    return int((look() or github.create(hosting.guard, "/issues", {"title": TITLE, "body": body}, look))["number"])
