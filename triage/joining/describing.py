"""Evidence of the third kind: the issue is about the same code and the same fault.

Each clue is worth one point in the title and half in the body, less where much of the tracker says the same.
"""

import heapq
import re
from collections import defaultdict
from dataclasses import dataclass

from triage.joining.clues import Clues, Symbol
from triage.joining.traces import error_types
from triage.joining.tracker import Report, Tracker, flatten, word_key
from triage.joining.vocabulary import FILLER, OPPOSITES, SYMPTOMS, concepts
from triage.words import tokens

_SHORTLIST = 40
_IN_BODY = 0.5
_CRASH = concepts("crash")
_REQUEST_TITLE = re.compile(
    r"\W*(?:[\w.-]+: )?(?:please )?(?:add|support|allow|document|implement|introduce|provide|expose|rename|refactor"
    r"|deprecate|feat|feature|docs?|proposal|rfc|idea|question|how (?:to|do|can)|option to|consider)\b(?![(.])"
    r"|.*\b(?:would be nice|feature request|configurable|an option|documentation|readme|should (?:also|support))\b",
    re.IGNORECASE,
)
_REQUEST_LABEL = re.compile(r"feature|enhancement|\bdoc|question|proposal", re.IGNORECASE)


@dataclass(frozen=True)
class Likeness:
    number: int
    score: float
    describes: bool
    """Whether it would be evidence, were no other issue as close."""
    shared: tuple[str, ...]
    """Words and values that the two have in common."""


def likenesses(clues: Clues, tracker: Tracker) -> list[Likeness]:
    """The issues closest to the problem, best first."""
    scale = _Scale(clues, tracker)
    found = [scale.weigh(tracker.reports[number]) for number in scale.shortlist()]
    return sorted(found, key=lambda likeness: (-likeness.score, likeness.number))


class _Scale:
    """Weighs issues against one problem."""

    def __init__(self, clues: Clues, tracker: Tracker) -> None:
        self.clues = clues
        self.facets = {
            facet: set().union(*(tracker.numbers_with([word]) for word in facet))
            for facet in (*clues.claims, *clues.symptoms)
        }
        self.symbols = {s: tracker.numbers_with([s.key] if s.key else s.words) for s in clues.symbols}
        self.parts = {w: tracker.numbers_with([w]) for symbol in clues.symbols for w in sorted(symbol.words)}
        self.exceptions = {s: tracker.numbers_with([s.key or ""]) for s in clues.exceptions}
        self.values = {value: _quoters(value, tracker) for value in clues.values}
        self.tracker = tracker

    def shortlist(self) -> list[int]:
        points: defaultdict[int, float] = defaultdict(float)
        for table in (self.facets, self.symbols, self.parts, self.exceptions, self.values):
            for numbers in table.values():
                worth = self._rarity(numbers)
                for number in numbers:
                    points[number] += worth
        wanted = self.clues.keys()
        reports = self.tracker.reports
        # The second term keeps long bodies, which have a little of everything, from crowding out apt titles.
        return heapq.nsmallest(_SHORTLIST, points, key=lambda n: (-points[n] - len(reports[n].title_keys & wanted), n))

    def weigh(self, report: Report) -> Likeness:
        clues, number = self.clues, report.issue.number
        code = self._code(report)
        claims = [self._facet(claim, report) for claim in clues.claims]
        shown = [self._facet(symptom, report) for symptom in clues.symptoms]
        values = [value for value, numbers in self.values.items() if number in numbers]
        quoted = min(sum(self._rarity(self.values[value]) for value in values), 2)
        crash = self._crash(report)
        fault = sum(claims) + min(sum(shown), 2) + quoted + crash

        title = concepts(report.issue.title) - FILLER
        explained = len(title & clues.context) / max(len(title), 1)
        covered = sum(map(bool, claims)) / len(claims) if claims else 1.0
        needed = _ENOUGH if len(claims) > 1 or not any(claims) else _ENOUGH / 2
        same_fault = fault >= needed and (covered > 1 / 2 or quoted + crash >= _ENOUGH)
        same_code = (code >= _IN_BODY and explained >= 1 / 3) or (explained > 1 / 2 and fault >= _ENOUGH)
        describes = same_fault and same_code and code + fault >= _TOTAL and not _is_something_else(report, clues)
        wanted = frozenset().union(self.parts, *self.facets)
        words = [token for token in tokens(report.issue.title) if concepts(token) & wanted]
        return Likeness(number, code + fault + explained, describes, tuple(dict.fromkeys([*words, *values])))

    def _rarity(self, numbers: set[int]) -> float:
        return self.tracker.rarity(len(numbers))

    def _facet(self, facet: frozenset[str], report: Report) -> float:
        if report.issue.number not in self.facets[facet]:
            return 0
        return self._rarity(self.facets[facet]) * (1 if facet & report.title_keys else _IN_BODY)

    def _symbol(self, symbol: Symbol, report: Report) -> float:
        in_title = sum(self._rarity(self.parts[w]) for w in sorted(symbol.words & report.title_keys))
        by_words = in_title / len(symbol.words)
        if report.issue.number not in self.symbols[symbol]:
            return by_words
        return max(
            by_words, self._rarity(self.symbols[symbol]) * (1 if symbol.words <= report.title_keys else _IN_BODY)
        )

    def _code(self, report: Report) -> float:
        return sum(heapq.nlargest(2, (self._symbol(symbol, report) for symbol in self.symbols)))

    def _crash(self, report: Report) -> float:
        """The same exception counts once, and twice if it comes from the same function."""
        named = any(report.issue.number in numbers or _spells(report, s) for s, numbers in self.exceptions.items())
        if not named:
            return float(bool(self.exceptions and _CRASH & report.title_keys)) * _IN_BODY
        return 1 + any(report.issue.number in self.symbols.get(site, ()) for site in self.clues.crash_site[:2])


_ENOUGH = 1.3
_TOTAL = 1.8


def _spells(report: Report, exception: Symbol) -> bool:
    """As in "null pointer exception" or "NPE"."""
    initials = "".join(filter(str.isupper, exception.label))
    return flatten(re.sub(r"(?=[A-Z])", " ", exception.label)) in report.flat or (
        len(initials) > 2 and initials in tokens(report.issue.title)
    )


def _quoters(value: str, tracker: Tracker) -> set[int]:
    whole = re.compile(rf"(?<![\w.]){re.escape(value)}(?!\w)")
    return {r.issue.number for r in tracker.having(map(word_key, tokens(value))) if whole.search(r.text)}


def _is_something_else(report: Report, clues: Clues) -> bool:
    """Whether the issue asks for something new, or its title tells of a fault that this failure does not show."""
    issue = report.issue
    if _REQUEST_TITLE.match(issue.title) or any(map(_REQUEST_LABEL.search, (*issue.labels, issue.type or ""))):
        return True
    title = concepts(issue.title)
    ours = frozenset().union(*clues.claims, *clues.symptoms, *(symbol.words for symbol in clues.symbols))
    if any(len(pair & ours) == 1 and pair & title == pair - ours for pair in OPPOSITES):
        return True
    raised = {exception.label for exception in clues.exceptions}
    if (named := error_types(issue.title)) and raised.isdisjoint(named) and (raised or clues.compares_values):
        return True
    shown = clues.context if clues.compares_values else clues.context | _CRASH
    return bool(title & SYMPTOMS - shown)
