"""For each issue, the older ones that read most like it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from state.models.issue import Issue
from triage.issues.duplicates.features import features_of
from triage.issues.duplicates.index import Index
from triage.issues.duplicates.order import oldest_first
from triage.issues.duplicates.substance import substance
from triage.issues.words import terms

_MOST_SIMILAR = 5
_SHORTLIST = 20  # From each index.
_PHRASE_WEIGHT, _TITLE_WEIGHT = 0.7, 0.3
_RECENT, _FADING = 100, 0.25  # Duplicates come close together: a hundred issues back, likeness counts a sixth less.
_LEAST_COSINE = 0.05
_NEAR_COSINE = 0.5
_SAID_OF_ANYTHING = frozenset(
    terms("""
    bug issue problem error fail failure broken wrong incorrect work fix add support allow feature request use new make
    need want like see get try run happen expect actual behavior behaviour step reproduce describe description result
    hi hello thanks help question version latest example following also think seem nice great way one
    """)
)


@dataclass(frozen=True)
class Similar:
    number: int
    score: float
    """Ranks the suggestions for one issue. It is no probability."""
    near: bool
    """Whether it is close enough to show as "possibly the same"."""


def similar_issues(issues: Sequence[Issue], only: Collection[int] | None = None) -> dict[int, list[Similar]]:
    """Up to five older issues for each issue, or for each of `only`, best first."""
    ordered = oldest_first(issues)
    wanted = [place for place, issue in enumerate(ordered) if only is None or issue.number in only]
    if not wanted:
        return {}
    shelf = _Shelf(ordered, wanted)
    return {ordered[place].number: shelf.similar_to(place) for place in wanted}


class _Shelf:
    def __init__(self, ordered: Sequence[Issue], wanted: Collection[int]) -> None:
        read = [features_of(issue.title, body) for issue, body in zip(ordered, substance(ordered), strict=True)]
        self._numbers = [issue.number for issue in ordered]
        self._words = Index([features.words for features in read], wanted)
        self._phrases = Index([features.phrases for features in read], wanted)
        self._titles = Index([features.title for features in read], wanted)

    def similar_to(self, place: int) -> list[Similar]:
        indexes = (self._words, self._phrases, self._titles)
        shortlist = {other for index in indexes for other in index.search(place, _SHORTLIST)}
        ranked = sorted(((self._score(place, other), other) for other in shortlist), reverse=True)
        real = (
            Similar(self._numbers[other], round(score, 3), self._is_near(place, other))
            for score, other in ranked
            if self._share_something(place, other)
        )
        return list(islice(real, _MOST_SIMILAR))

    def _score(self, place: int, other: int) -> float:
        likeness = (
            self._words.likeness(place, other)
            + _PHRASE_WEIGHT * self._phrases.likeness(place, other)
            + _TITLE_WEIGHT * self._titles.likeness(place, other)
        )
        fading: float = (1 + (place - other) / _RECENT) ** -_FADING
        return fading * likeness / (1 + _PHRASE_WEIGHT + _TITLE_WEIGHT)

    def _share_something(self, place: int, other: int) -> bool:
        """One word is a coincidence, unless both titles have it."""
        telling = {word for word in self._words.shared(place, other) - _SAID_OF_ANYTHING if not word[0].isdigit()}
        enough = len(telling) > 1 or not telling.isdisjoint(self._titles.shared(place, other))
        return enough and self._words.cosine(place, other) >= _LEAST_COSINE

    def _is_near(self, place: int, other: int) -> bool:
        return self._words.cosine(place, other) >= _NEAR_COSINE
