"""Tell whether an issue is a bug, a feature or a question."""

from state.config.project import KindLabels
from state.models.issue import Issue, Kind
from triage.issues.kinds.by_label import kind_by_label
from triage.issues.kinds.by_wording import kind_by_wording


def kind_of(issue: Issue, labels: KindLabels) -> Kind:
    """Return the kind that the config, the issue's type or its labels give, or else the one its text suggests."""
    return kind_by_label(issue, labels) or kind_by_wording(issue.title, issue.body)
