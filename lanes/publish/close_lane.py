"""Close the draft and delete the pushed branch of a lane whose episode is over."""

import logging

from gateways.hosting import Hosting
from lanes.core.commits import fetch_our_commit
from lanes.publish.drafts import close_draft
from state.models.finding import Lane
from state.models.ledger import LaneToClean
from triage.sources.pulls import first_pull_from

log = logging.getLogger(__name__)


def close_lane(hosting: Hosting, to_clean: LaneToClean) -> Lane:
    """Close and delete what is still ours, and return the lane as it was left."""
    lane = to_clean.lane
    if lane.taken_over or (lane.finished and not lane.pushed):
        return lane
    # Read afresh: a person may have pushed since the plan was made.
    pull = hosting.github.find(f"/pulls/{lane.pr}") if lane.pr else first_pull_from(hosting.github, lane.branch)
    ref = f"refs/heads/{lane.branch}"
    head = hosting.remote.commit_at(ref)
    ours = fetch_our_commit(hosting, head) if head else None
    if head and ours is None:
        log.info("Left %s alone: a person has committed to it", lane.branch)
        return lane
    if pull:
        lane = close_draft(hosting, to_clean, pull)
    merged = pull is not None and bool(pull.get("merged_at"))
    if ours and (merged or not ours.has_patch):
        hosting.remote.swap(hosting.guard, ref, old=head, new=None)
    return lane
