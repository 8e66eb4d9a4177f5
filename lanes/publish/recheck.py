"""Check just before publishing that nobody vetoed or claimed the work while the lane ran."""

from datetime import datetime

from gateways.hosting import Hosting
from state.models.finding import Finding
from triage.plan.claims import CLAIM_LAPSES_AFTER
from triage.sources.payloads import issue_from
from triage.sources.pulls import first_pull_from


def reason_not_to_publish(hosting: Hosting, finding: Finding, now: datetime) -> str | None:
    lane = finding.lane
    assert lane is not None
    pull = first_pull_from(hosting.github, lane.branch)
    # A lane whose own record says closed is one whose snooze is over.
    if pull and pull["state"] != "open" and lane.pr_state != "closed":
        return f"PR {pull['number']} was closed meanwhile"
    for number in finding.issues[:3]:
        item = hosting.github.find(f"/issues/{number}")
        if item is None or "pull_request" in item:
            continue
        issue = issue_from(item, number)
        if issue.assignees and issue.updated_at and now - issue.updated_at < CLAIM_LAPSES_AFTER:
            return f"issue {number} was assigned meanwhile"
        if item["state"] != "open" and finding.problem is None:
            return f"issue {number} was closed meanwhile"
    return None
