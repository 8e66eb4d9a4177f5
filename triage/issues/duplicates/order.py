"""Sort issues in the order of filing."""

from collections.abc import Sequence
from datetime import UTC

from state.models.issue import Issue


def oldest_first(issues: Sequence[Issue]) -> list[Issue]:
    """Sort issues, keeping one for each number. An undated issue follows the one numbered before it."""
    unique = {issue.number: issue for issue in sorted(issues, key=lambda i: (i.number, i.title, i.body))}
    filed: dict[int, float] = {}
    moment = float("-inf")
    for number, issue in unique.items():
        if created := issue.created_at:
            moment = created.replace(tzinfo=created.tzinfo or UTC).timestamp()
        filed[number] = moment
    return sorted(unique.values(), key=lambda issue: filed[issue.number])
