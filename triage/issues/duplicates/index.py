"""TF-IDF vectors of issues, and a search among those filed earlier. An issue is known by its place in that order."""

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
_LATEST_HOLDERS = 100  # Of each feature. The two limits keep the cost of a search the same in any tracker.

F = TypeVar("F", str, int)
Document = tuple[Sequence[F], Sequence[float]]
"""Its features, and how much it stresses each."""


class Index(Generic[F]):
    def __init__(self, documents: Sequence[Document[F]], searched: Collection[int]) -> None:
        """Only the `searched` places can be searched from, which spares memory where they are few."""
        counts = Counter(chain.from_iterable(features for features, _ in documents))
        by_count = {count: math.log(1 + len(documents) / count) for count in set(counts.values())}
        self._documents: Sequence[Document[F]] = documents
        self._rarity: dict[F, float] = {feature: by_count[count] for feature, count in counts.items() if count > 1}
        del counts
        self._vectors: dict[int, dict[F, float]] = {}
        self._lengths: list[float] = []
        self._holders: dict[F, list[int]] = {feature: [] for place in searched for feature in self._vector(place)}
        for place, (features, stresses) in enumerate(documents):
            weights = list(map(mul, stresses, map(self._rarity.get, features, repeat(by_count.get(1, 0.0)))))
            self._lengths.append(math.sqrt(sum(map(mul, weights, weights))) or 1)
            for feature in filter(self._holders.__contains__, features):
                self._holders[feature].append(place)
        usual = median(self._lengths or [1])
        self._pivoted = [_OWN_LENGTH * length + (1 - _OWN_LENGTH) * usual for length in self._lengths]

    def search(self, place: int, most: int) -> list[int]:
        """Earlier issues that have this one's most telling features."""
        vector = self._vector(place)
        earlier = {feature: end for feature in vector if (end := bisect_left(self._holders[feature], place))}
        points: defaultdict[int, float] = defaultdict(float)
        for feature in sorted(earlier, key=vector.__getitem__, reverse=True)[:_SEARCHED_FEATURES]:
            end, worth = earlier[feature], vector[feature] ** 2
            for other in self._holders[feature][max(end - _LATEST_HOLDERS, 0) : end]:
                points[other] += worth
        ranked = heapq.nlargest(most, [(total / self._pivoted[other], other) for other, total in points.items()])
        return [other for _, other in ranked]

    def shared(self, place: int, other: int) -> set[F]:
        return self._vector(place).keys() & self._vector(other).keys()

    def likeness(self, place: int, other: int) -> float:
        """For ranking the others against one issue."""
        return self._product(place, other) / self._lengths[place] / self._pivoted[other]

    def cosine(self, place: int, other: int) -> float:
        return self._product(place, other) / self._lengths[place] / self._lengths[other]

    def _product(self, place: int, other: int) -> float:
        ours, theirs = self._vector(place), self._vector(other)
        # An exact sum, since the order of a set differs between runs.
        return math.fsum([ours[feature] * theirs[feature] for feature in self.shared(place, other)])

    def _vector(self, place: int) -> dict[F, float]:
        """Without the features that no other issue has."""
        if place not in self._vectors:
            pairs, rarity = zip(*self._documents[place], strict=True), self._rarity
            self._vectors[place] = {feature: stress * rarity[feature] for feature, stress in pairs if feature in rarity}
        return self._vectors[place]
