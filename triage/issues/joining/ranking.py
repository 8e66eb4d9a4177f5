"""Rank issues by the terms that they share with a failure. Rare terms count for more, and the title's count twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from triage.issues.joining.failure_terms import FailureTerms
from triage.issues.joining.issue_index import IssueIndex, IssueText


@dataclass(frozen=True)
class RankedIssue:
    number: int
    score: float
    reads_alike: bool
    """Whether it quotes the error, or shares three terms, or two with one in its title."""


def ranked_issues(terms: FailureTerms, quoters: Collection[int], index: IssueIndex) -> list[RankedIssue]:
    """List the issues that share a term with the failure, best first. The error that `quoters` quote is a term too."""
    scores: defaultdict[int, float] = defaultdict(float)
    shared: Counter[int] = Counter()
    for synonyms, numbers in _issues_by_term(terms, quoters, index):
        weight = index.rarity(len(numbers))
        for number in numbers:
            times = 1 if synonyms.isdisjoint(index.texts[number].title_keys) else 2
            scores[number] += times * weight
            shared[number] += times
    best_first = sorted(scores, key=lambda number: (-scores[number], number))
    return [RankedIssue(number, scores[number], shared[number] > 2 or number in quoters) for number in best_first]


def has_value(issue_text: IssueText, value: str) -> bool:
    return value in issue_text.text and bool(re.search(rf"(?<![\w.]){re.escape(value)}(?!\w)", issue_text.text))


def _issues_by_term(
    terms: FailureTerms, quoters: Collection[int], index: IssueIndex
) -> Iterator[tuple[frozenset[str], Collection[int]]]:
    """Yield each term's synonyms, and the issues that have one. Quoted text has no synonyms."""
    for synonyms in sorted(terms.words, key=sorted):  # A fixed order, so that sums round alike in every run.
        yield synonyms, set[int]().union(*(index.numbers_with([word]) for word in synonyms))
    for value in terms.values:
        yield frozenset(), [text.issue.number for text in index.having(value) if has_value(text, value)]
    yield frozenset(), list(quoters)
