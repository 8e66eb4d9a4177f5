"""Detect that a similar issue is about something other than this failure."""

import re

from state.models.issue import Issue
from triage.issues.joining.failure_terms import FailureTerms
from triage.issues.joining.traces import error_types
from triage.issues.joining.vocabulary import CRASH, OPPOSITES, SYMPTOMS, concepts

_LONGEST_TITLE = 256
_REQUEST_TITLE = re.compile(
    r"\W*+(?:[\w.-]++(?::|\]) )?(?:please )?(?:add|support|allow|document|implement|introduce|provide|expose|rename"
    r"|refactor|deprecate|show|let|offer|feat|feature|docs?|proposal|rfc|idea|question|how (?:to|do|can)|option to"
    r"|consider)\b(?![(.])"
    r"|.*\b(?:would be nice|feature request|configurable|an option|documentation|readme|should (?:also|support))\b",
    re.IGNORECASE,
)
_REQUEST_LABEL = re.compile(r"feature|enhancement|\bdoc(?:s|umentation)?\b|question|proposal", re.IGNORECASE)


def contradicts(issue: Issue, terms: FailureTerms) -> bool:
    return _is_request(issue) or _describes_another_fault(issue.title[:_LONGEST_TITLE], terms)


def _is_request(issue: Issue) -> bool:
    marks = (*issue.labels, issue.type or "")
    return bool(_REQUEST_TITLE.match(issue.title[:_LONGEST_TITLE])) or any(map(_REQUEST_LABEL.search, marks))


def _describes_another_fault(title: str, terms: FailureTerms) -> bool:
    in_title = concepts(title)
    ours = frozenset().union(*terms.claims, *terms.symptoms, *(symbol.words for symbol in terms.symbols))
    if any(len(pair & ours) == 1 and pair & in_title == pair - ours for pair in OPPOSITES):
        return True
    raised = {exception.label for exception in terms.exceptions}
    named = error_types(title)
    if named and raised.isdisjoint(named) and (raised or terms.compares_values):
        return True
    shown = terms.context if terms.compares_values else terms.context | CRASH
    # A crash says nothing of the input that caused it, which is often what a title adds.
    return bool(in_title & SYMPTOMS - shown) and raised.isdisjoint(named)
