"""Issues that hard evidence shows to be one."""

from collections.abc import Sequence
from dataclasses import dataclass

from state.issue import Issue
from triage.likeness.declared import declared_originals
from triage.likeness.order import oldest_first


@dataclass(frozen=True)
class Same:
    number: int
    original: int
    why: str
    """A clause whose subject is the duplicate."""


def same_issues(issues: Sequence[Issue]) -> list[Same]:
    """Each duplicate with its original, which is among `issues` and is itself no duplicate."""
    ordered = oldest_first(issues)
    parents = {issue.number: issue.number for issue in ordered}
    reasons: dict[int, str] = {}

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = number = parents[parents[number]]
        return number

    for issue in reversed(ordered):
        for original in [issue.duplicate_of] if issue.duplicate_of else declared_originals(issue)[:1]:
            if original in parents and root(original) != issue.number:
                parents[issue.number], reasons[issue.number] = root(original), "is marked as a duplicate"
    return [Same(number, root(number), why) for number, why in sorted(reasons.items())]
