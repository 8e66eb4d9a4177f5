"""Revert the culprit, where the config opts in."""

from lanes.core.step_results import Proposal
from lanes.fixers.protocol import FixTask, Proposals
from state.models.work import Attempt


def revert_proposals(task: FixTask) -> Proposals:
    culprit, revision = task.culprit, task.order.finding.work.revision
    # A revert is no answer to a review, or to a CI failure on the draft.
    if task.context.config.revert and culprit and (revision is None or revision.kind == "conflict"):
        patch = task.context.repository.git.diff(culprit.commit, f"{culprit.commit}^")
        yield Proposal(Attempt(fixer=f"a revert of {culprit.commit[:7]}", outcome="no-change"), patch)
