"""Open and close draft pull requests, each once only."""

import logging
from collections.abc import Callable
from functools import partial

from gateways import clock
from gateways.github import Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from lanes.publish.peoples_edits import LONGEST_BODY, edited_draft, with_hashes
from state.config.project import Config
from state.markers import CLOSING_MARKER, LaneMarker, without_closing_line
from state.markup import inline
from state.models.finding import Finding, Lane
from state.models.ledger import LaneToClean
from triage.findings.failure_keys import failure_keys
from triage.sources.payloads import parse_time
from triage.sources.pulls import first_pull_from

log = logging.getLogger(__name__)

_MOST_MARKED_ALIASES = 30
_REFUSALS = {
    "not permitted to create": (
        'Actions may not open pull requests here. Turn on "Allow GitHub Actions to create and approve pull requests" '
        "under Settings > Actions > General, for the repository and its organization."
    ),
    "Draft pull requests are not supported": "This repository's plan has no drafts, and we open only drafts.",
}


def open_draft(hosting: Hosting, config: Config, finding: Finding, title: str, brief: str, *, has_news: bool) -> Lane:
    lane = finding.lane
    assert lane is not None and lane.head is not None
    marker = LaneMarker(
        id=finding.id,
        aliases=finding.aliases[:_MOST_MARKED_ALIASES],
        bundle=finding.is_bundle or None,
        episode=finding.episode,
        head=lane.head,
        patch=lane.has_patch,
        verdict=lane.verdict,
        stalled=bool(finding.work.result and finding.work.result.stop == "stalled" and not lane.has_patch),
    )
    if failure := failure_keys(finding.problem) if finding.problem else finding.recalled and finding.recalled.failure:
        marker = marker.about(failure)
    marker, number = with_hashes(marker, title, brief), lane.pr
    if number is None:
        try:
            find_existing = partial(first_pull_from, hosting.github, lane.branch)
            pull = create_draft(hosting, lane.branch, title, marker.stamp(brief), find_existing)
        except GitHubError as error:
            if refusal := refusal_in(error):
                log.warning("%s Open it by hand: %s", refusal, hosting.compare_url(lane.branch))
                return lane.but(pr_refused=refusal)
            raise
        lane = lane.but(pr_opened_at=parse_time(pull.get("created_at")))
        number, found = pull["number"], LaneMarker.find(pull.get("body"))
        # Another run opened it meanwhile, with less to show than we have.
        has_news = lane.has_patch and found is not None and found.head != lane.head
    if has_news or lane.pr_state == "closed":
        # Read afresh: a person may have edited it while the lane ran.
        pull = hosting.github.get(f"/pulls/{number}")
        wanted = {"body": without_closing_line(pull.get("body") or "")}
        wanted |= edited_draft(pull, finding, marker, title, brief) if has_news else {}
        change = {field: text for field, text in wanted.items() if text.strip() != (pull.get(field) or "").strip()}
        if change := change | ({"state": "open"} if lane.pr_state == "closed" else {}):
            hosting.github.write(hosting.guard, "PATCH", f"/pulls/{number}", change)
    if lane.pr is None or not (lane.finished or lane.has_labels_and_reviewers):
        add_labels_and_reviewers(hosting, config, number)
    return lane.but(pr=number, pr_state="open", pr_closed_at=None, pr_refused="", has_labels_and_reviewers=True)


def close_draft(hosting: Hosting, to_clean: LaneToClean, pull: Json) -> Lane:
    """Close a draft and mark it as closed by us, in one request, so that no crash makes it look like a veto.

    The reason goes in the description, since a comment would notify people of a failure that is over.
    """
    lane = to_clean.lane.but(
        pr=pull["number"],
        pr_state="merged" if pull.get("merged_at") else "closed",
        pr_opened_at=parse_time(pull.get("created_at")),
        pr_closed_at=parse_time(pull.get("closed_at")) or clock.now(),
    )
    marker = LaneMarker.find(pull.get("body")) or LaneMarker(id=to_clean.finding, head=pull["head"]["sha"])
    if pull["state"] == "open":
        reason = f"**Closed by dawnpatrol, as it is no longer needed:** {inline(to_clean.reason)}. {CLOSING_MARKER}"
        old, marker = without_closing_line(pull.get("body") or ""), marker.but(closed_by_us=True)
        body = marker.stamp(f"{reason}\n\n{old}")
        body = body if len(body) <= LONGEST_BODY else marker.stamp(old)
        hosting.github.write(hosting.guard, "PATCH", f"/pulls/{pull['number']}", {"state": "closed", "body": body})
    elif not marker.closed_by_us:
        return lane
    return lane.but(closed_by_us=lane.pr_state == "closed")


def refusal_in(error: GitHubError) -> str | None:
    """Explain an error that says that this repository takes no draft from us."""
    return next((remedy for sign, remedy in _REFUSALS.items() if sign in str(error)), None)


def create_draft(
    hosting: Hosting, branch: str, title: str, body: str, find_existing: Callable[[], Json | None]
) -> Json:
    request = {"title": title, "body": body, "head": branch, "base": hosting.guard.default_branch, "draft": True}
    try:
        return hosting.github.create(hosting.guard, "/pulls", request, find_existing)
    except GitHubError as error:
        if error.status == 422 and (existing := find_existing()):
            return existing
        raise


def add_labels_and_reviewers(hosting: Hosting, config: Config, number: int) -> None:
    """Send a repeatable request for each, so that one refused reviewer does not stop the others."""
    requests: list[tuple[str, Json]] = []
    if config.labels:
        requests.append((f"/issues/{number}/labels", {"labels": list(config.labels)}))
    for reviewer in config.reviewers:
        organization, _, name = reviewer.removeprefix("@").rpartition("/")
        field = "team_reviewers" if organization else "reviewers"
        requests.append((f"/pulls/{number}/requested_reviewers", {field: [name]}))
    for route, body in requests:
        try:
            hosting.github.write(hosting.guard, "POST", route, body)
        except GitHubError as error:
            if not error.is_final:
                raise
            log.warning("Could not add %s to PR %s. %s Check `labels` and `reviewers`.", *body.values(), number, error)
