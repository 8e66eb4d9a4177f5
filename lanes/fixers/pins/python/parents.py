"""Learn from packages' requirements which of them bring another."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence

from packaging.utils import canonicalize_name

from lanes.fixers.pins.python.entry import parse_requirement

_DISTANCE_THROUGH_AN_EXTRA = 10
"""The extra may not have been asked for, so any plain way to the package is likelier."""


def distances_to(package: str, requirements: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """Return each package that brings this one, directly or not, and through how many steps."""
    needed_by: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for name, lines in requirements.items():
        for each in filter(None, map(parse_requirement, lines)):
            step = _DISTANCE_THROUGH_AN_EXTRA if "extra" in str(each.marker) else 1
            needed_by[canonicalize_name(each.name)].append((step, name))
    distances: dict[str, int] = {}
    ahead: list[tuple[int, str]] = [(0, canonicalize_name(package))]
    while ahead:
        distance, name = heapq.heappop(ahead)
        if name not in distances:
            distances[name] = distance
            for step, parent in needed_by[name]:
                heapq.heappush(ahead, (distance + step, parent))
    return {name: distance for name, distance in distances.items() if distance}
