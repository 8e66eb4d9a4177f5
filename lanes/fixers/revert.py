"""Revert the culprit, where the config opts in."""

from lanes.fixers.task import FixTask
from state.models.work import Attempt, PatchOrigin


def try_revert(task: FixTask) -> None:
    culprit, revision = task.culprit, task.order.finding.work.revision
    # A revert is no answer to a review, or to a CI failure on the draft.
    if task.context.config.revert and culprit and (revision is None or revision.kind == "conflict"):
        patch = task.context.repository.git.diff(culprit.commit, f"{culprit.commit}^")
        origin = PatchOrigin(kind="revert", name=culprit.subject)
        task.submit(Attempt(fixer=f"a revert of {culprit.commit[:7]}", outcome="no-change"), patch, origin=origin)
