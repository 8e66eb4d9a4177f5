"""Tell whether asking a person to approve a patch would lead to nothing."""

from contextlib import suppress

from gateways.errors import DawnpatrolError
from lanes.core.commits import fetch_our_commit, read_our_commit
from routines.draft.branches import read_branches
from routines.draft.changes import change_id, changed_blobs
from routines.draft.decide import branch_to_use, reason_to_stop
from routines.draft.judge import allowed_patch
from routines.draft.send import branch_of
from routines.draft.stored import patch_and_receipt
from routines.runner.context import RoutineContext
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

_SECONDS = 90


def why_approval_is_needless(context: RoutineContext, run: RunRecord) -> str | None:
    """Say why a run's patch would change no draft. Where that cannot be read, a person is asked."""
    if waiting := awaiting_with_same_patch(context.state, run):
        return f"Run {waiting.run_id} has this same patch, and still awaits approval."
    with suppress(DawnpatrolError):
        return _why_branch_stays(context, run)
    return None


def awaiting_with_same_patch(state: RoutineState, run: RunRecord) -> RunRecord | None:
    """Return the newest output for the same draft, if it has this patch and awaits approval in the same place."""
    old = state.newest_output(run.routine, run.job)
    if not (old and old.awaits_approval and old.patch and run.patch):
        return None
    # One that is built on an older upstream output is about to be withdrawn.
    return old if (old.patch.digest, old.home, old.upstream) == (run.patch.digest, run.home, run.upstream) else None


def _why_branch_stays(context: RoutineContext, run: RunRecord) -> str | None:
    assert run.patch is not None
    workspace, base, hosting = context.workspace.within(_SECONDS), run.patch.base, context.hosting(_SECONDS)
    git, name = workspace.require_checkout().git, branch_of(workspace.config, run)
    tree = allowed_patch(workspace, base, patch_and_receipt(context, run)[0]).tree
    if hosting is None:
        head = git.commit_of(f"refs/heads/{name}")
        holder, there = f"The branch {name}", read_our_commit(git, head) if head else None
    else:
        change, branches = change_id(git, base, tree), read_branches(hosting, name)
        if outcome := reason_to_stop(branches, change, run.started_at):
            return outcome.note
        branch = branch_to_use(branches, change)
        if not (branch.open_pull and branch.head and (there := fetch_our_commit(hosting, branch.head))):
            return None
        holder = f"Draft {branch.open_pull.number}"
        hosting.remote.fetch(there.base)
    is_same = there and changed_blobs(git, there.base, there.id) == changed_blobs(git, base, tree)
    return f"{holder} has this change already." if is_same else None
