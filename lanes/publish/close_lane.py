"""Close the draft and delete the pushed branch of a lane whose episode is over."""

import logging

from gateways.hosting import Hosting
from lanes.core.commits import OurCommit, as_ours
from lanes.publish.drafts import close_draft
from state.models.finding import Lane
from state.models.ledger import LaneToClean
from triage.sources.pulls import pulls_from

log = logging.getLogger(__name__)


def reap_published(hosting: Hosting, leftover: LaneToClean) -> Lane:
    """Returns the lane as it was left."""
    lane = leftover.lane
    if lane.taken_over or (lane.finished and not lane.pushed):
        return lane
    # Read afresh: a person may have pushed since the plan was made.
    pull = (
        hosting.github.find(f"/pulls/{lane.pr}")
        if lane.pr
        else next(iter(pulls_from(hosting.github, lane.branch)), None)
    )
    ref = f"refs/heads/{lane.branch}"
    head = hosting.remote.commit_at(ref)
    ours = _ours(hosting, head) if head else None
    if head and ours is None:
        log.info("Left %s alone: a person has committed to it", lane.branch)
        return lane
    if pull:
        lane = close_draft(hosting, leftover, pull)
    merged = pull is not None and bool(pull.get("merged_at"))
    if ours and (merged or not ours.has_patch):
        hosting.remote.swap(hosting.guard, ref, old=head, new=None)
    return lane


def _ours(hosting: Hosting, commit: str) -> OurCommit | None:
    hosting.remote.fetch(commit)
    return as_ours(hosting.remote.repository.git, commit)
