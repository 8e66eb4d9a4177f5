"""TF-IDF vectors of issues, and a search among earlier ones. An issue is known by its position in filing order."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, repeat
from operator import mul
from statistics import median
from typing import Generic, TypeVar

_OWN_LENGTH = 0.7  # The rest is the usual length: a plain cosine favours the shortest issues.
_SEARCHED_FEATURES = 40
_LATEST_POSTINGS = 100  # Of each feature. The two limits keep the cost of a search the same in any tracker.

F = TypeVar("F", str, int)
WeightedFeatures = tuple[Sequence[F], Sequence[float]]
"""An issue's features, and the emphasis that it gives each."""


class TfIdfIndex(Generic[F]):
    def __init__(self, documents: Sequence[WeightedFeatures[F]], searched: Collection[int]) -> None:
        """Index the documents. A search can start only from the `searched` positions, which saves memory."""
        counts = Counter(chain.from_iterable(features for features, _ in documents))
        by_count = {count: math.log(1 + len(documents) / count) for count in set(counts.values())}
        self._documents: Sequence[WeightedFeatures[F]] = documents
        self._rarity: dict[F, float] = {feature: by_count[count] for feature, count in counts.items() if count > 1}
        del counts
        self._vectors: dict[int, dict[F, float]] = {}
        self._lengths: list[float] = []
        self._postings: dict[F, list[int]] = {
            feature: [] for position in searched for feature in self._vector(position)
        }
        for position, (features, emphases) in enumerate(documents):
            weights = list(map(mul, emphases, map(self._rarity.get, features, repeat(by_count.get(1, 0.0)))))
            self._lengths.append(math.sqrt(sum(map(mul, weights, weights))) or 1)
            for feature in filter(self._postings.__contains__, features):
                self._postings[feature].append(position)
        usual = median(self._lengths or [1])
        self._pivoted = [_OWN_LENGTH * length + (1 - _OWN_LENGTH) * usual for length in self._lengths]

    def search(self, position: int, most: int) -> list[int]:
        """List earlier issues that have this one's heaviest features."""
        vector = self._vector(position)
        earlier = {feature: end for feature in vector if (end := bisect_left(self._postings[feature], position))}
        points: defaultdict[int, float] = defaultdict(float)
        for feature in sorted(earlier, key=vector.__getitem__, reverse=True)[:_SEARCHED_FEATURES]:
            end, weight = earlier[feature], vector[feature] ** 2
            for other in self._postings[feature][max(end - _LATEST_POSTINGS, 0) : end]:
                points[other] += weight
        ranked = heapq.nlargest(most, [(total / self._pivoted[other], other) for other, total in points.items()])
        return [other for _, other in ranked]

    def shared(self, position: int, other: int) -> set[F]:
        return self._vector(position).keys() & self._vector(other).keys()

    def similarity(self, position: int, other: int) -> float:
        """Score another issue for ranking, with a correction for its length."""
        return self._product(position, other) / self._lengths[position] / self._pivoted[other]

    def cosine(self, position: int, other: int) -> float:
        return self._product(position, other) / self._lengths[position] / self._lengths[other]

    def _product(self, position: int, other: int) -> float:
        ours, theirs = self._vector(position), self._vector(other)
        # An exact sum, since the order of a set differs between runs.
        return math.fsum([ours[feature] * theirs[feature] for feature in self.shared(position, other)])

    def _vector(self, position: int) -> dict[F, float]:
        """Return an issue's vector, without the features that no other issue has."""
        if position not in self._vectors:
            pairs, rarity = zip(*self._documents[position], strict=True), self._rarity
            self._vectors[position] = {
                feature: emphasis * rarity[feature] for feature, emphasis in pairs if feature in rarity
            }
        return self._vectors[position]
