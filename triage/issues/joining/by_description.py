"""Score issues by whether they describe the same code and the same fault as a failure.

A term is worth one point in the title and half in the body, and less where much of the tracker says the same.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.issues.joining.contradictions import contradicts
from triage.issues.joining.failure_terms import CodeSymbol, FailureTerms
from triage.issues.joining.issue_index import IssueIndex, IssueText, flatten, keys_of
from triage.issues.joining.traces import literals
from triage.issues.joining.vocabulary import CRASH, FILLER, concepts
from triage.issues.words import tokens

_SHORTLIST = 40
_IN_BODY = 0.5
_ONE_TERM, _TWO_TERMS = 0.6, 1.2  # Below 1 and 2, since few terms are rare in a large tracker.
_CONCLUSIVE = 2
_HIGH_SCORE, _FAR_AHEAD = 2.5, 1.5
_SENTENCE_END = re.compile(r"[.!?]\s|\n")

Synonyms = frozenset[str]


@dataclass(frozen=True)
class DescriptionScore:
    number: int
    score: float
    describes: bool
    """Whether it would be evidence, were no other issue as close."""
    covers_essentials: bool
    repeats_name: bool
    ruled_out: bool
    shared: tuple[str, ...]
    """Words and values that the two have in common."""


def description_scores(terms: FailureTerms, index: IssueIndex) -> list[DescriptionScore]:
    """Score the issues closest to the problem, best first."""
    scorer = _Scorer(terms, index)
    found = [scorer.score(index.texts[number]) for number in scorer.shortlist()]
    found.sort(key=lambda scored: (-scored.score, scored.number))
    # A title may say much besides the test's name, if other issues about that code come nowhere near it.
    if len(found) > 1 and found[0].repeats_name and found[0].score >= _FAR_AHEAD * found[1].score:
        found[0] = replace(found[0], describes=True)
    return found


@dataclass(frozen=True)
class _Points:
    code: float
    essentials: list[float]
    """For each claim of the test's name or, if it makes none, each symptom."""
    extras: float
    quoted: float
    quotes_wrong_value: bool
    crash: float
    omits_crash: bool
    complete: bool
    """Whether the issue has all the required terms."""
    explained: float
    """The share of the title's words that the failure has too."""

    @property
    def fault(self) -> float:
        return sum(self.essentials) + self.extras + self.quoted + self.crash

    @property
    def score(self) -> float:
        return self.code + self.fault + self.explained

    def repeat_the_name(self) -> bool:
        """Tell whether the issue says all that the test's name does. A short name needs other evidence too."""
        backing = bool(self.code) + bool(self.quoted + self.crash)
        backed = bool(self.essentials) and len(self.essentials) + (backing if self.code else 0) >= 3
        return backed and self.complete and all(self.essentials) and self.score >= _HIGH_SCORE

    def are_evidence(self) -> bool:
        if self.crash >= _CONCLUSIVE or (self.quotes_wrong_value and self.quoted >= _TWO_TERMS):
            return self.code > 0
        matched = sum(map(bool, self.essentials))
        says_the_same = self.complete and 2 * matched > len(self.essentials) and max(self.essentials) >= _ONE_TERM
        if self.code < _IN_BODY * _ONE_TERM:
            return says_the_same and all(self.essentials) and self.fault >= _TWO_TERMS and self.explained >= 3 / 4
        shows_the_same = self.extras + self.quoted + self.crash >= _CONCLUSIVE
        enough = self.code + self.fault >= _ONE_TERM + _TWO_TERMS
        # The fewer the terms, the less else the title may say.
        share = 1 / 3 if matched > 1 or shows_the_same else 3 / 4 if self.omits_crash else 1 / 2
        return (says_the_same or shows_the_same) and enough and self.explained >= share


class _Scorer:
    """Scores issues against one problem. Each table maps a term to the issues that have it."""

    def __init__(self, terms: FailureTerms, index: IssueIndex) -> None:
        self.terms, self.index = terms, index
        self.groups = {
            group: set[int]().union(*(index.numbers_with([word]) for word in group))
            for group in (*terms.claims, *terms.symptoms, *terms.hints)
        }
        self.symbols = {s: index.numbers_with([s.key] if s.key else s.words) for s in terms.symbols}
        self.parts = {word: index.numbers_with([word]) for s in terms.symbols for word in sorted(s.words)}
        self.exceptions = {s: index.numbers_with([s.key] if s.key else []) for s in terms.exceptions}
        self.values = {value: _quoters(value, index) for value in terms.values}
        self.words = frozenset(self.parts).union(*self.groups)

    def shortlist(self) -> list[int]:
        points: defaultdict[int, float] = defaultdict(float)
        for table in (self.groups, self.symbols, self.parts, self.exceptions, self.values):
            for numbers in table.values():
                weight = self._weight(numbers)
                for number in numbers:
                    points[number] += weight
        # Long bodies have a little of everything, and must not crowd out apt titles.
        for number in points:
            points[number] += len(self.index.texts[number].title_keys & self.words)
        return heapq.nsmallest(_SHORTLIST, points, key=lambda number: (-points[number], number))

    def score(self, issue_text: IssueText) -> DescriptionScore:
        terms, number = self.terms, issue_text.issue.number
        title = concepts(issue_text.issue.title) - FILLER
        explained = len(title & terms.context) / max(len(title), 1)
        values = [value for value, numbers in self.values.items() if number in numbers]
        quoted = (
            self._weight(self.values[v], explained) * (1 if v in terms.wrong_values else _IN_BODY) for v in values
        )
        claims = self._group_points(terms.claims, issue_text, explained)
        symptoms = self._group_points(terms.symptoms, issue_text, explained)
        hints, crash = self._group_points(terms.hints, issue_text, explained), self._crash(issue_text)
        points = _Points(
            code=sum(heapq.nlargest(2, (self._symbol(symbol, issue_text, explained) for symbol in self.symbols))),
            essentials=claims or symptoms,
            extras=(sum(symptoms) if claims else 0) + min(sum(hints), 1),
            quoted=min(sum(quoted), _CONCLUSIVE),
            quotes_wrong_value=not terms.wrong_values.isdisjoint(values),
            crash=crash,
            omits_crash=bool(terms.crash_site) and not crash,
            complete=all(group & issue_text.keys for group in terms.required),
            explained=explained,
        )
        shared = [token for token in tokens(issue_text.issue.title) if concepts(token) & self.words]
        return DescriptionScore(
            number=number,
            score=points.score,
            describes=points.are_evidence(),
            covers_essentials=all(points.essentials) or points.quotes_wrong_value or points.crash >= _CONCLUSIVE,
            repeats_name=points.repeat_the_name(),
            ruled_out=points.crash < _CONCLUSIVE and contradicts(issue_text.issue, terms),
            shared=tuple(dict.fromkeys([*shared, *values])),
        )

    def _weight(self, numbers: set[int], explained: float = 0) -> float:
        """Weigh a term: a common one counts for less, unless the title says little else."""
        return explained + (1 - explained) * self.index.rarity(len(numbers))

    def _group_points(self, groups: Sequence[Synonyms], issue_text: IssueText, explained: float) -> list[float]:
        """Score each group of synonyms. One sentence that has them all counts as much as a title."""
        present = [group for group in groups if group & issue_text.keys]
        together = len(present) == len(groups) > 1 and any(
            all(group & keys for group in groups) for keys in map(keys_of, _SENTENCE_END.split(issue_text.text))
        )
        return [
            self._weight(self.groups[group], explained) * (1 if together or group & issue_text.title_keys else _IN_BODY)
            if group in present
            else 0
            for group in groups
        ]

    def _symbol(self, symbol: CodeSymbol, issue_text: IssueText, explained: float) -> float:
        in_title = sum(
            self._weight(self.parts[word], explained) for word in sorted(symbol.words & issue_text.title_keys)
        )
        by_words = in_title / len(symbol.words)
        if issue_text.issue.number not in self.symbols[symbol]:
            return by_words
        place = 1 if symbol.words <= issue_text.title_keys else _IN_BODY
        return max(by_words, self._weight(self.symbols[symbol], explained) * place)

    def _crash(self, issue_text: IssueText) -> float:
        """Score the same exception. From the same function and about the same values, it is conclusive."""
        number = issue_text.issue.number
        if not any(number in numbers or _spells(issue_text, s) for s, numbers in self.exceptions.items()):
            return _IN_BODY if self.exceptions and CRASH & issue_text.title_keys else 0
        same_site = any(_names_function(issue_text, site) for site in self.terms.crash_site[:1])
        particulars = [value for error in self.terms.errors for value in literals(error) if value in self.values]
        same_input = all(number in self.values[value] for value in particulars if not value.isdigit())
        return _CONCLUSIVE if same_site and same_input else 1


def _spells(issue_text: IssueText, exception: CodeSymbol) -> bool:
    """Tell whether the issue spells the exception another way, as in "null pointer exception" or "NPE"."""
    initials = "".join(filter(str.isupper, exception.label))
    in_words = flatten(re.sub(r"(?=[A-Z])", " ", exception.label))
    return in_words in issue_text.flat or (len(initials) > 2 and initials in tokens(issue_text.issue.title))


def _names_function(issue_text: IssueText, function: CodeSymbol) -> bool:
    """Tell whether the issue names it. A plain word such as `read` must look like code, or be in the title."""
    if function.key:
        return function.key in issue_text.keys
    in_title = function.label.lower() in issue_text.issue.title.lower().split()
    return in_title or any(form in issue_text.text for form in (f"{function.label}(", f", in {function.label}"))


def _quoters(value: str, index: IssueIndex) -> set[int]:
    whole = re.compile(rf"(?<![\w.]){re.escape(value)}(?!\w)")
    return {r.issue.number for r in index.having(value) if whole.search(r.text)}
