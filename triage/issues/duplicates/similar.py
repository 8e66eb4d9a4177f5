"""Find, for each issue, the older ones that read most like it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from state.models.issue import Issue
from triage.issues.duplicates.features import features_of
from triage.issues.duplicates.order import oldest_first
from triage.issues.duplicates.tf_idf import TfIdfIndex
from triage.issues.duplicates.without_templates import bodies_without_templates
from triage.issues.words import terms

_MOST_SIMILAR = 5
_SHORTLIST = 20  # From each index.
_PHRASE_WEIGHT, _TITLE_WEIGHT = 0.7, 0.3
_RECENT, _DECAY = 100, 0.25  # Duplicates come close together: a hundred issues back, similarity counts a sixth less.
_LEAST_COSINE = 0.05
_NEAR_COSINE = 0.5
_GENERIC_WORDS = frozenset(
    terms("""
    bug issue problem error fail failure broken wrong incorrect work fix add support allow feature request use new make
    need want like see get try run happen expect actual behavior behaviour step reproduce describe description result
    hi hello thanks help question version latest example following also think seem nice great way one
    """)
)


@dataclass(frozen=True)
class SimilarIssue:
    number: int
    score: float
    """Ranks the suggestions for one issue. It is no probability."""
    near: bool
    """Whether it is close enough to show as "possibly the same"."""


def similar_issues(issues: Sequence[Issue], only: Collection[int] | None = None) -> dict[int, list[SimilarIssue]]:
    """List up to five older issues for each issue, or for each of `only`, best first."""
    ordered = oldest_first(issues)
    wanted = [position for position, issue in enumerate(ordered) if only is None or issue.number in only]
    if not wanted:
        return {}
    search = _SimilaritySearch(ordered, wanted)
    return {ordered[position].number: search.similar_to(position) for position in wanted}


class _SimilaritySearch:
    def __init__(self, ordered: Sequence[Issue], wanted: Collection[int]) -> None:
        read = list(map(features_of, [issue.title for issue in ordered], bodies_without_templates(ordered)))
        self._numbers = [issue.number for issue in ordered]
        self._words = TfIdfIndex([features.words for features in read], wanted)
        self._phrases = TfIdfIndex([features.phrases for features in read], wanted)
        self._titles = TfIdfIndex([features.title for features in read], wanted)

    def similar_to(self, position: int) -> list[SimilarIssue]:
        indexes = (self._words, self._phrases, self._titles)
        shortlist = {other for index in indexes for other in index.search(position, _SHORTLIST)}
        ranked = sorted(((self._score(position, other), other) for other in shortlist), reverse=True)
        real = (
            SimilarIssue(self._numbers[other], round(score, 3), self._words.cosine(position, other) >= _NEAR_COSINE)
            for score, other in ranked
            if self._share_something(position, other)
        )
        return list(islice(real, _MOST_SIMILAR))

    def _score(self, position: int, other: int) -> float:
        similarity = (
            self._words.similarity(position, other)
            + _PHRASE_WEIGHT * self._phrases.similarity(position, other)
            + _TITLE_WEIGHT * self._titles.similarity(position, other)
        )
        decay: float = (1 + (position - other) / _RECENT) ** -_DECAY
        return decay * similarity / (1 + _PHRASE_WEIGHT + _TITLE_WEIGHT)

    def _share_something(self, position: int, other: int) -> bool:
        """Tell whether two issues share distinctive words. One is enough only if both titles have it."""
        distinctive = {word for word in self._words.shared(position, other) - _GENERIC_WORDS if not word[0].isdigit()}
        enough = len(distinctive) > 1 or not distinctive.isdisjoint(self._titles.shared(position, other))
        return enough and self._words.cosine(position, other) >= _LEAST_COSINE
