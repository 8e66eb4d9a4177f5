"""Deliver a run to its `pull_request` target."""

from gateways.guard import routine_prefix
from lanes.verifier.inspection import BadPatchError
from routines.delivery.messages import OutgoingMessage
from routines.draft.decide import DraftOutcome
from routines.draft.judge import RefusedPatchError, allowed_patch
from routines.draft.local_branch import put_on_local_branch
from routines.draft.proposal import Proposal
from routines.draft.pull_request import publish_draft
from routines.draft.stored import patch_and_receipt
from routines.draft.text import branch_name
from routines.runner.context import RoutineContext
from state.config.project import Config
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord


def send_draft(context: RoutineContext, run: RunRecord, message: OutgoingMessage, seconds: float) -> DraftOutcome:
    if run.patch is None:
        return DraftOutcome("void", "It ran before the routine had this target, so it has no patch. Run it again.")
    if later := later_patch(context.state, run):
        return DraftOutcome("void", f"The patch of run {later.run_id} took its place.")
    patch, receipt = patch_and_receipt(context, run)
    workspace, base = context.workspace.within(seconds), run.patch.base
    repo = workspace.repo_context(context.default_branch)
    if repo.hosting:
        repo.hosting.remote.fetch(base)
    try:
        # Again, since `protected` may have grown while it waited.
        tree = allowed_patch(workspace, base, patch).tree
    except (RefusedPatchError, BadPatchError) as error:
        return DraftOutcome("void", error.message)
    proposal = Proposal(repo.repository.git, branch_of(workspace.config, run), base, tree, message, receipt)
    return publish_draft(repo, proposal) if repo.hosting else put_on_local_branch(proposal)


def branch_of(config: Config, run: RunRecord) -> str:
    return branch_name(routine_prefix(config.lane_prefix), run.routine, _subject(run))


def later_patch(state: RoutineState, run: RunRecord) -> RunRecord | None:
    """Find a later run whose patch is queued for the same draft, or is in it."""
    runs = state.runs_of(run.routine)
    later = runs[[other.run_id for other in runs].index(run.run_id) + 1 :]
    rivals = (other for other in later if other.patch and _subject(other) == _subject(run))
    queued = (other for other in rivals if any(d.is_draft and d.state != "void" for d in other.deliveries))
    return next(queued, None)


def _subject(run: RunRecord) -> str:
    """Return a `for_each` subject. The key `subject` only heads a message, and may be reworded."""
    return run.subject if run.job else ""
