"""Publish one lane. Every step first looks at what exists, so any run can finish what another began."""

from gateways.errors import DawnpatrolError
from gateways.hosting import Hosting
from gateways.ref_names import colliding, collision_error
from lanes.core.commits import (
    ChangedFile,
    OurCommit,
    changed_files,
    fetch_our_commit,
    hand_over_commit,
    patch_commit,
    read_our_commit,
)
from lanes.core.context import RepoContext
from lanes.core.worktrees import ensure_worktree, our_worktrees
from lanes.publish.commit_message import hand_over_message, hand_over_subject, patch_message, patch_subject
from lanes.publish.propose import Proposal, propose
from lanes.publish.recent_commits import commit_style_at
from state.markup import defused
from state.models.finding import Finding
from state.models.work import LaneResult
from triage.plan.handover import gets_draft
from triage.plan.planner import LaneOrder


def publish(
    context: RepoContext, order: LaneOrder, base: str, *, with_worktree: bool = True, cut_again: bool = False
) -> Finding:
    """With `cut_again`, our commit on the branch is replaced, even by an empty one."""
    finding, git = order.finding, context.repository.git
    lane, result = finding.lane, finding.work.result
    assert lane is not None
    if context.hosting and result and result.patch_base64:
        # An earlier run may have made the patch, on a commit that this shallow clone lacks.
        context.hosting.remote.fetch(result.base)
    local = git.commit_of(f"refs/heads/{lane.branch}")
    may_be_private = context.hosting is not None and not lane.pushed
    head = _wanted_commit(context, finding, local, base, may_be_private=may_be_private, cut_again=cut_again)
    is_wanted = gets_draft(finding, context.config, has_patch=bool(head and head.has_patch))
    hosting = context.hosting if is_wanted else None
    if hosting and head:
        head = _push(hosting, finding, head, replaces=cut_again or bool(result and result.patch_base64))
    if head is None:
        # The lane is left to a person. An unpushed patch remains only in the ledger's history.
        work = finding.work.but(result=result and result.but(patch_base64=""), revision=None, reply="")
        return finding.with_lane(taken_over=True, finished=True, pr_refused="").but(work=work)
    ref = f"refs/heads/{lane.branch}"
    if with_worktree and not local and (other := colliding(ref, (f"refs/heads/{name}" for name in git.branches()))):
        if not hosting:
            raise collision_error(ref, other, "branch_prefix", "in this clone")
        with_worktree = False  # The draft needs no local branch, and the plan has warned of this.
    obstacle = _move_worktree(context, lane.branch, head) if with_worktree else None
    if obstacle and not hosting:
        # The patch stays in the ledger, so the next run only has to put it in place.
        remedy = "Commit or move your changes."
        raise DawnpatrolError(f"Cannot put the new commit on {lane.branch}", remedy, quote=obstacle)

    if context.hosting and head.has_patch:
        context.hosting.remote.fetch(head.base)
    files = changed_files(git, head) if head.has_patch else []
    title = _title(context, finding, head, files)
    proposal = Proposal(head.id, title, hosting is not None, head.has_patch, files, was_cut_again=cut_again)
    finding, text = propose(context.hosting, context.config, order, proposal)
    if with_worktree and not obstacle and (worktree := ensure_worktree(context, lane.branch, head)):
        worktree.write_brief(f"# {title}\n\n{text}", head, published=proposal.is_pushed)
    return finding


def _title(context: RepoContext, finding: Finding, head: OurCommit, files: list[ChangedFile]) -> str:
    """Return the commit's subject, so that a squash and a rebase leave the same line in the log."""
    if not head.has_patch:
        return hand_over_subject(finding)
    if head.subject.startswith("Patch for finding "):  # as version 0.1.0 wrote it
        return patch_subject(finding, commit_style_at(context, head.base), [file.path for file in files])
    return defused(head.subject)


def _wanted_commit(
    context: RepoContext, finding: Finding, local: str | None, base: str, *, may_be_private: bool, cut_again: bool
) -> OurCommit | None:
    """Choose or make the branch's commit. Return None if the local branch is a person's."""
    git = context.repository.git
    ours = read_our_commit(git, local) if local else None
    if local and not ours:
        return None
    result = finding.work.result
    if result and result.patch_base64:
        return _commit_of_patch(context, finding, result)
    # A lane from a run without GitHub may sit on commits that their author has not published.
    is_private = ours and may_be_private and git.ask("merge-base", "--is-ancestor", ours.base, base) is None
    if ours and not is_private and not cut_again:
        return ours
    return hand_over_commit(git, base, hand_over_message(finding))


def _commit_of_patch(context: RepoContext, finding: Finding, result: LaneResult) -> OurCommit:
    from lanes.verifier.inspection import read_patch  # slow to import, and a quiet run has no use for it

    git = context.repository.git
    patched = read_patch(git, result.base, result.patch)
    paths = [change.path for change in patched.changes]
    message = patch_message(finding, commit_style_at(context, result.base), paths)
    return patch_commit(git, result.base, patched.tree, message)


def _push(hosting: Hosting, finding: Finding, wanted: OurCommit, *, replaces: bool) -> OurCommit | None:
    """Push, and return our commit that the remote branch ends up with, or None if it is a person's."""
    lane = finding.lane
    assert lane is not None
    ref = f"refs/heads/{lane.branch}"
    if lane.pr and lane.head and not replaces:
        # GitHub reopens a pull request only at the commit where it was closed.
        wanted = fetch_our_commit(hosting, lane.head) or wanted
    elif lane.pr and lane.head and lane.pr_state == "closed":
        hosting.remote.fetch(lane.head)
        # A closed pull request does not show what a person has pushed to its branch since.
        if hosting.remote.swap(hosting.guard, ref, old=None, new=lane.head):
            hosting.github.write(hosting.guard, "PATCH", f"/pulls/{lane.pr}", {"state": "open"})
    old = None
    for _ in range(3):
        if hosting.remote.swap(hosting.guard, ref, old=old, new=wanted.id):
            return wanted
        if old := hosting.remote.commit_at(ref):
            there = fetch_our_commit(hosting, old)
            if there is None or not replaces or there.seal == wanted.seal:
                return there
    return None


def _move_worktree(context: RepoContext, branch: str, head: OurCommit) -> str | None:
    """Bring an existing worktree from our older commit to this one. Returns what is in the way, if anything."""
    git, worktree = context.repository.git, our_worktrees(context.repository).get(branch)
    if worktree is None or not worktree.path.exists() or git.commit_of(f"refs/heads/{branch}") == head.id:
        return None
    inside = git.at(worktree.path)
    if inside.current_branch() != branch:
        return f"{worktree.path} has something else checked out"
    # `--keep` carries a person's uncommitted changes along, and refuses where it would lose one.
    done = inside.attempt("reset", "--quiet", "--keep", head.id)
    return done.error_text if done.code else None
