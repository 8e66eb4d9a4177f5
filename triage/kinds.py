"""Whether an issue is a bug, a feature or a question."""

import re

from state.config import KindLabels
from state.issue import Issue, Kind

_LABELS: dict[Kind, re.Pattern[str]] = {
    "bug": re.compile(r"(?i)\b(bug|defect|regression|crash)\b"),
    "feature": re.compile(r"(?i)\b(feature|enhancement|improvement|proposal|task)\b"),
    "question": re.compile(r"(?i)\b(question|support)\b"),
}
_TITLES: dict[Kind, re.Pattern[str]] = {
    "feature": re.compile(
        r"(?i)^\W*(add|support|allow|provide|implement|make|improve|upgrade|update|bump|document|remove|use|please)\b"
        r"|\b(feature|request|proposal|would be (nice|great|useful)|ability to|option to)\b"
    ),
    "question": re.compile(r"(?i)^\W*(how|what|where|question|is (it|there))\b"),
}


def kind_of(issue: Issue, labels: KindLabels) -> Kind:
    for name in (issue.type or "", *issue.labels):
        for kind, pattern in _LABELS.items():
            if pattern.search(name):
                return kind
    return next((kind for kind, pattern in _TITLES.items() if pattern.search(issue.title)), "bug")
