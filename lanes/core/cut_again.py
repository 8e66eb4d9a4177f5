"""Find the lanes whose base a force-push took off the default branch, and prepare to cut them again."""

from collections.abc import Collection, Mapping
from datetime import datetime

from lanes.core.commits import OurCommit, fetch_our_commit, read_our_commit
from lanes.core.context import RepoContext
from state.models import transitions
from state.models.finding import Finding
from state.models.ledger import Ledger
from state.models.work import LaneResult, Revision

_KEY_PREFIX = "cut-again:"
_COMMITS_SEARCHED = 200
"""In a shallow clone, a lane with no draft that is further behind than this is cut again too."""


def lanes_to_check(ledger: Ledger, overlong_heads: Collection[str], lane_heads: Mapping[str, str]) -> list[Finding]:
    """Choose the lanes that may have lost their base: drafts that GitHub shows so, and branches with no draft."""
    return [
        finding
        for finding in ledger.live
        if finding.state in ("awaiting-review", "stalled")
        and (lane := finding.lane)
        and lane.head
        and lane.is_open
        and lane.finished
        and not lane.taken_over
        and (lane.head in overlong_heads if lane.pr else lane_heads.get(lane.branch) == lane.head)
    ]


def knows_default_branch(context: RepoContext) -> bool:
    """False where it is only guessed from what is checked out. A person's `git switch` must not move the lanes."""
    return bool(context.hosting or context.config.default_branch or context.repository.usual_default_branch())


def commit_on_dropped_base(context: RepoContext, finding: Finding, base: str) -> OurCommit | None:
    """Return the lane's commit if it is ours and the history of `base` lacks its parent."""
    git, hosting, lane = context.repository.git, context.hosting, finding.lane
    assert lane is not None and lane.head is not None
    ours = fetch_our_commit(hosting, lane.head) if hosting else read_our_commit(git, lane.head)
    if ours is None or ours.base == base:
        return None
    if hosting and context.repository.shallow and lane.pr is None:
        hosting.remote.deepen(base, _COMMITS_SEARCHED)
    return ours if git.ask("merge-base", "--is-ancestor", ours.base, base) is None else None


def ready_to_cut_again(context: RepoContext, finding: Finding, old: OurCommit, base: str, now: datetime) -> Finding:
    """Reopen a lane for publishing on `base`. Its patch comes along if it applies, and is then verified again."""
    work = finding.work
    result = work.result or LaneResult(base=base)
    if finding.state == "stalled" and not work.result:
        result = result.but(stop="stalled", note=finding.note)
    # The receipt and the bisection were about a history that is gone.
    result = result.but(base=base, receipt=None, culprit=None, bisection="")
    if old.has_patch and (patch := _patch_that_applies(context, old, base)):
        result = result.with_patch(patch, None)
        work = work.but(revision=work.revision or Revision(key=f"{_KEY_PREFIX}{old.id[:12]}", kind="conflict"))
    elif old.has_patch:
        result = result.but(note=f"The default branch was rewritten, and the patch in {old.id[:12]} no longer applies.")
        work = work.but(revision=None, files_changed=True)
    reopened = finding.with_lane(finished=False).but(work=work.but(result=result))
    return transitions.apply(transitions.apply(reopened, "retried", now), "lane-started", now)


def is_after_cutting_again(revision: Revision | None) -> bool:
    return revision is not None and revision.key.startswith(_KEY_PREFIX)


def _patch_that_applies(context: RepoContext, old: OurCommit, base: str) -> bytes:
    from lanes.verifier.inspection import BadPatchError, read_patch  # slow to import, and a quiet run has no use for it

    git = context.repository.git
    if context.hosting:
        context.hosting.remote.fetch(old.base)
    try:
        return read_patch(git, base, git.diff(old.base, old.id)).patch
    except BadPatchError:
        return b""
