"""Whether an issue is a bug, a feature or a question."""

from state.config.project import KindLabels
from state.models.issue import Issue, Kind
from triage.issues.kinds.marks import marked_kind
from triage.issues.kinds.wording import worded_kind

__all__ = ["kind_of"]


def kind_of(issue: Issue, labels: KindLabels) -> Kind:
    """What the config, the issue's type or its labels say, and otherwise what its text suggests."""
    return marked_kind(issue, labels) or worded_kind(issue.title, issue.body)
