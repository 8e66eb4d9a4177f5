"""Evidence of the third kind: the issue is about the same code and the same fault.

A clue is worth one point in the title and half in the body, and less where much of the tracker says the same.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from triage.issues.joining.clues import Clues, Symbol
from triage.issues.joining.contradictions import contradicts
from triage.issues.joining.traces import literals
from triage.issues.joining.tracker import Report, Tracker, flatten, keys_of, word_key
from triage.issues.joining.vocabulary import CRASH, FILLER, concepts
from triage.issues.words import tokens

_SHORTLIST = 40
_IN_BODY = 0.5
_ONE_CLUE, _TWO_CLUES = 0.6, 1.2  # Below 1 and 2, since few clues are rare in a large tracker.
_CONCLUSIVE = 2
_STRIKING, _FAR_AHEAD = 2.5, 1.5
_SENTENCE_END = re.compile(r"[.!?]\s|\n")

Facet = frozenset[str]


@dataclass(frozen=True)
class Likeness:
    number: int
    score: float
    describes: bool
    """Whether it would be evidence, were no other issue as close."""
    says_it_all: bool
    repeats_name: bool
    ruled_out: bool
    shared: tuple[str, ...]
    """Words and values that the two have in common."""


def likenesses(clues: Clues, tracker: Tracker) -> list[Likeness]:
    """The issues closest to the problem, best first."""
    scale = _Scale(clues, tracker)
    found = [scale.weigh(tracker.reports[number]) for number in scale.shortlist()]
    found.sort(key=lambda likeness: (-likeness.score, likeness.number))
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
    """Whether the issue has all that the clues require."""
    explained: float
    """The share of the title's words that the failure has too."""

    @property
    def fault(self) -> float:
        return sum(self.essentials) + self.extras + self.quoted + self.crash

    @property
    def score(self) -> float:
        return self.code + self.fault + self.explained

    def repeat_the_name(self) -> bool:
        """Whether the issue says all that the test's name does. The shorter that is, the more must back it up."""
        backing = bool(self.code) + bool(self.quoted + self.crash)
        backed = bool(self.essentials) and len(self.essentials) + (backing if self.code else 0) >= 3
        return backed and self.complete and all(self.essentials) and self.score >= _STRIKING

    def are_evidence(self) -> bool:
        if self.crash >= _CONCLUSIVE or (self.quotes_wrong_value and self.quoted >= _TWO_CLUES):
            return self.code > 0
        matched = sum(map(bool, self.essentials))
        says_the_same = self.complete and 2 * matched > len(self.essentials) and max(self.essentials) >= _ONE_CLUE
        if self.code < _IN_BODY * _ONE_CLUE:
            return says_the_same and all(self.essentials) and self.fault >= _TWO_CLUES and self.explained >= 3 / 4
        shows_the_same = self.extras + self.quoted + self.crash >= _CONCLUSIVE
        enough = self.code + self.fault >= _ONE_CLUE + _TWO_CLUES
        # The fewer the clues, the less else the title may say.
        share = 1 / 3 if matched > 1 or shows_the_same else 3 / 4 if self.omits_crash else 1 / 2
        return (says_the_same or shows_the_same) and enough and self.explained >= share


class _Scale:
    """Weighs issues against one problem. Each table maps a clue to the issues that have it."""

    def __init__(self, clues: Clues, tracker: Tracker) -> None:
        self.clues, self.tracker = clues, tracker
        self.facets = {
            facet: set[int]().union(*(tracker.numbers_with([word]) for word in facet))
            for facet in (*clues.claims, *clues.symptoms, *clues.hints)
        }
        self.symbols = {s: tracker.numbers_with([s.key] if s.key else s.words) for s in clues.symbols}
        self.parts = {word: tracker.numbers_with([word]) for s in clues.symbols for word in sorted(s.words)}
        self.exceptions = {s: tracker.numbers_with([s.key] if s.key else []) for s in clues.exceptions}
        self.values = {value: _quoters(value, tracker) for value in clues.values}
        self.words = frozenset(self.parts).union(*self.facets)

    def shortlist(self) -> list[int]:
        points: defaultdict[int, float] = defaultdict(float)
        for table in (self.facets, self.symbols, self.parts, self.exceptions, self.values):
            for numbers in table.values():
                worth = self._worth(numbers)
                for number in numbers:
                    points[number] += worth
        # Long bodies have a little of everything, and must not crowd out apt titles.
        for number in points:
            points[number] += len(self.tracker.reports[number].title_keys & self.words)
        return heapq.nsmallest(_SHORTLIST, points, key=lambda number: (-points[number], number))

    def weigh(self, report: Report) -> Likeness:
        clues, number = self.clues, report.issue.number
        title = concepts(report.issue.title) - FILLER
        explained = len(title & clues.context) / max(len(title), 1)
        values = [value for value, numbers in self.values.items() if number in numbers]
        quoted = (self._worth(self.values[v], explained) * (1 if v in clues.wrong_values else _IN_BODY) for v in values)
        claims = self._facets(clues.claims, report, explained)
        symptoms = self._facets(clues.symptoms, report, explained)
        points = _Points(
            code=sum(heapq.nlargest(2, (self._symbol(symbol, report, explained) for symbol in self.symbols))),
            essentials=claims or symptoms,
            extras=(sum(symptoms) if claims else 0) + min(sum(self._facets(clues.hints, report, explained)), 1),
            quoted=min(sum(quoted), _CONCLUSIVE),
            quotes_wrong_value=not clues.wrong_values.isdisjoint(values),
            crash=self._crash(report),
            omits_crash=bool(clues.crash_site) and not self._crash(report),
            complete=all(facet & report.keys for facet in clues.required),
            explained=explained,
        )
        shared = [token for token in tokens(report.issue.title) if concepts(token) & self.words]
        return Likeness(
            number=number,
            score=points.score,
            describes=points.are_evidence(),
            says_it_all=all(points.essentials) or points.quotes_wrong_value or points.crash >= _CONCLUSIVE,
            repeats_name=points.repeat_the_name(),
            ruled_out=points.crash < _CONCLUSIVE and contradicts(report.issue, clues),
            shared=tuple(dict.fromkeys([*shared, *values])),
        )

    def _worth(self, numbers: set[int], explained: float = 0) -> float:
        """Common words count for less, except so far as the title says nothing else."""
        return explained + (1 - explained) * self.tracker.rarity(len(numbers))

    def _facets(self, facets: Sequence[Facet], report: Report, explained: float) -> list[float]:
        """One sentence that has them all is as good as a title."""
        present = [facet for facet in facets if facet & report.keys]
        together = len(present) == len(facets) > 1 and any(
            all(facet & keys for facet in facets) for keys in map(keys_of, _SENTENCE_END.split(report.text))
        )
        return [
            self._worth(self.facets[facet], explained) * (1 if together or facet & report.title_keys else _IN_BODY)
            if facet in present
            else 0
            for facet in facets
        ]

    def _symbol(self, symbol: Symbol, report: Report, explained: float) -> float:
        in_title = sum(self._worth(self.parts[word], explained) for word in sorted(symbol.words & report.title_keys))
        by_words = in_title / len(symbol.words)
        if report.issue.number not in self.symbols[symbol]:
            return by_words
        place = 1 if symbol.words <= report.title_keys else _IN_BODY
        return max(by_words, self._worth(self.symbols[symbol], explained) * place)

    def _crash(self, report: Report) -> float:
        """The same exception is a clue. From the same function, about the same thing, it is conclusive."""
        number = report.issue.number
        if not any(number in numbers or _spells(report, s) for s, numbers in self.exceptions.items()):
            return _IN_BODY if self.exceptions and CRASH & report.title_keys else 0
        same_site = any(_names_function(report, site) for site in self.clues.crash_site[:1])
        particulars = [value for error in self.clues.errors for value in literals(error) if value in self.values]
        same_input = all(number in self.values[value] for value in particulars if not value.isdigit())
        return _CONCLUSIVE if same_site and same_input else 1


def _spells(report: Report, exception: Symbol) -> bool:
    """As in "null pointer exception" or "NPE"."""
    initials = "".join(filter(str.isupper, exception.label))
    in_words = flatten(re.sub(r"(?=[A-Z])", " ", exception.label))
    return in_words in report.flat or (len(initials) > 2 and initials in tokens(report.issue.title))


def _names_function(report: Report, function: Symbol) -> bool:
    """A plain word such as `read` must look like code, or stand alone in the title."""
    if function.key:
        return function.key in report.keys
    in_title = function.label.lower() in report.issue.title.lower().split()
    return in_title or any(form in report.text for form in (f"{function.label}(", f", in {function.label}"))


def _quoters(value: str, tracker: Tracker) -> set[int]:
    whole = re.compile(rf"(?<![\w.]){re.escape(value)}(?!\w)")
    return {r.issue.number for r in tracker.having(map(word_key, tokens(value))) if whole.search(r.text)}
