"""TF-IDF vectors of issues, and a search among those filed earlier. An issue is known by its place in that order."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from statistics import median

_OWN_LENGTH = 0.7  # The rest is the usual length: a plain cosine favours the shortest issues.
_SEARCHED_FEATURES = 40
_LATEST_HOLDERS = 100  # Of each feature. The two limits keep the cost of a search the same in any tracker.


class Index:
    def __init__(self, documents: Sequence[dict[str, float]]) -> None:
        holders = Counter(chain.from_iterable(documents))
        by_count = {count: math.log(1 + len(documents) / count) for count in set(holders.values())}
        self._vectors: list[dict[str, float]] = []
        self._lengths: list[float] = []
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for place, document in enumerate(documents):
            vector, squares = {}, 0.0
            for feature, stress in document.items():
                count = holders[feature]
                weight = stress * by_count[count]
                squares += weight * weight
                if count > 1:
                    vector[feature] = weight
                    self._holders[feature].append(place)
            self._vectors.append(vector)
            self._lengths.append(math.sqrt(squares) or 1)
        usual = median(self._lengths or [1])
        self._pivoted = [_OWN_LENGTH * length + (1 - _OWN_LENGTH) * usual for length in self._lengths]

    def search(self, place: int, most: int) -> list[int]:
        """Earlier issues that have this one's most telling features."""
        vector = self._vectors[place]
        earlier = {feature: end for feature in vector if (end := bisect_left(self._holders[feature], place))}
        points: defaultdict[int, float] = defaultdict(float)
        for feature in sorted(earlier, key=vector.__getitem__, reverse=True)[:_SEARCHED_FEATURES]:
            end, worth = earlier[feature], vector[feature] ** 2
            for other in self._holders[feature][max(end - _LATEST_HOLDERS, 0) : end]:
                points[other] += worth
        ranked = heapq.nlargest(most, [(total / self._pivoted[other], other) for other, total in points.items()])
        return [other for _, other in ranked]

    def shared(self, place: int, other: int) -> set[str]:
        return self._vectors[place].keys() & self._vectors[other].keys()

    def likeness(self, place: int, other: int) -> float:
        """For ranking the others against one issue."""
        return self._product(place, other) / self._lengths[place] / self._pivoted[other]

    def cosine(self, place: int, other: int) -> float:
        return self._product(place, other) / self._lengths[place] / self._lengths[other]

    def _product(self, place: int, other: int) -> float:
        ours, theirs = self._vectors[place], self._vectors[other]
        # An exact sum, since the order of a set differs between runs.
        return math.fsum([ours[feature] * theirs[feature] for feature in self.shared(place, other)])
