"""Undo the culprit, where the config opts in."""

from collections.abc import Iterator

from lanes.fixers.protocol import Proposal, Task


def revert_proposals(task: Task) -> Iterator[Proposal]:
    culprit = task.result.culprit
    if task.site.config.revert and culprit:
        patch = task.site.repository.git.diff(culprit.commit, f"{culprit.commit}^")
        yield Proposal(f"a revert of {culprit.commit[:7]}", patch)
