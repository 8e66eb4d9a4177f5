"""Undo the culprit, where the config opts in."""

from collections.abc import Iterator

from lanes.fixers.protocol import FixTask, Proposal


def revert_proposals(task: FixTask) -> Iterator[Proposal]:
    culprit = task.result.culprit
    revision = task.order.finding.work.revision
    # It is the last resort: not while the agent has yet to have its turn, and no answer to a review.
    is_due = task.result.stop != "deferred" and (revision is None or revision.kind == "conflict")
    if task.site.config.revert and culprit and is_due:
        patch = task.site.repository.git.diff(culprit.commit, f"{culprit.commit}^")
        yield Proposal(f"a revert of {culprit.commit[:7]}", patch)
