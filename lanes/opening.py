"""Open one lane. Every step first looks at what exists, so any run can finish what another began."""

from gateways.hosting import Hosting
from lanes import brief
from lanes.commits import OurCommit, as_ours, hand_over_commit
from lanes.drafts import open_draft
from lanes.site import Site
from lanes.tidying import tidy
from lanes.worktrees import ensure_worktree, our_worktrees
from state.finding import Lane
from triage.plan import LaneOrder


def open_lane(site: Site, order: LaneOrder, base: str) -> Lane:
    finding, git = order.finding, site.repository.git
    lane = finding.lane
    assert lane is not None
    hosting = site.hosting if site.config.handover == "pr" or lane.pushed else None

    local = git.commit_of(f"refs/heads/{lane.branch}")
    head = as_ours(git, local) if local else hand_over_commit(git, base, finding)
    if hosting and head:
        # A lane from a run without GitHub may sit on commits that their author has not published.
        if not lane.pushed and git.ask("merge-base", "--is-ancestor", head.base, base) is None:
            head = hand_over_commit(git, base, finding)
        head = _push(site, hosting, lane, head)
    if head is None:
        return lane.but(taken_over=True, finished=True, pr_refused="")

    lane = lane.but(head=head.id, has_patch=head.has_patch, pushed=hosting is not None)
    finding = finding.but(lane=lane)
    text = brief.hand_over(order, site.config, site.hosting.web_url if site.hosting else None, pushed=lane.pushed)
    if hosting:
        lane = open_draft(hosting, site.config, finding, brief.pull_title(finding), text)
    if local not in (None, head.id) and (outdated := our_worktrees(site.repository).get(lane.branch)):
        tidy(site.repository, outdated)
    if worktree := ensure_worktree(site, lane.branch, head):
        worktree.write_brief(f"# {brief.pull_title(finding)}\n\n{text}", published=head.id if lane.pr else None)
    return lane.but(finished=True)


def _push(site: Site, hosting: Hosting, lane: Lane, ours: OurCommit) -> OurCommit | None:
    """The commit of ours that the remote branch ends up with, or None if it is a person's."""
    ref = f"refs/heads/{lane.branch}"
    if lane.pr and lane.head:
        # GitHub reopens a pull request only at the commit where it was closed.
        hosting.remote.fetch(lane.head)
        ours = as_ours(site.repository.git, lane.head) or ours
    if hosting.remote.swap(hosting.guard, ref, old=None, new=ours.id):
        return ours
    theirs = hosting.remote.commit_at(ref)
    if theirs is None:
        return None
    hosting.remote.fetch(theirs)
    return as_ours(site.repository.git, theirs)
