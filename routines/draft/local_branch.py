"""Without GitHub, put a routine's patch on a branch of this clone."""

from gateways.errors import DawnpatrolError
from lanes.core.commits import read_our_commit
from routines.draft.decide import DraftOutcome, RoutineBranch, reason_to_stop
from routines.draft.proposal import Proposal


def put_on_local_branch(proposal: Proposal) -> DraftOutcome:
    git, name, ref = proposal.git, proposal.branch, f"refs/heads/{proposal.branch}"
    head = git.commit_of(ref)
    ours = read_our_commit(git, head) if head else None
    branch = RoutineBranch(name, head, is_persons=bool(head and not ours))
    if outcome := reason_to_stop([branch], "", proposal.message.created_at):
        return outcome
    if ours and proposal.is_held_by(ours):
        return DraftOutcome("delivered", f"The branch {name} has this change already.")
    if git.run("for-each-ref", "--format=%(worktreepath)", ref).text:
        remedy = "Switch to another branch, then run `dawnpatrol deliver`."
        raise DawnpatrolError(f"The branch {name} is checked out, so it was not moved", remedy)
    git.run("update-ref", ref, proposal.commit().id, head or "")
    return DraftOutcome("delivered", f"The patch is on the branch {name}.")
