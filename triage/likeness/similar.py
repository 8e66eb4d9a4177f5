"""For each issue, the older ones that read most like it."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from state.issue import Issue
from triage.likeness.features import features
from triage.likeness.order import oldest_first
from triage.likeness.substance import substance


@dataclass(frozen=True)
class Similar:
    number: int
    score: float
    near: bool
    """Whether it is close enough to show as "possibly the same"."""


def similar_issues(issues: Sequence[Issue], only: Collection[int] | None = None) -> dict[int, list[Similar]]:
    """Up to five older issues for each issue, or for each of `only`, best first."""
    ordered = oldest_first(issues)
    bodies = substance(ordered)
    counts = [features("\n".join([i.title] * 3 + lines)) for i, lines in zip(ordered, bodies, strict=True)]
    holders = Counter(feature for count in counts for feature in count)
    postings: defaultdict[str, list[tuple[int, float]]] = defaultdict(list)
    found = {}
    for at, (issue, count) in enumerate(zip(ordered, counts, strict=True)):
        weights = {f: (1 + math.log(n)) * math.log(1 + len(counts) / holders[f]) for f, n in count.items()}
        length = math.hypot(*weights.values())
        wanted = only is None or issue.number in only
        scores: defaultdict[int, float] = defaultdict(float)
        for feature, weight in weights.items():
            for other, theirs in postings[feature][-100:] if wanted else ():
                scores[other] += weight / length * theirs
            postings[feature].append((at, weight / length))
        if wanted:
            best = heapq.nlargest(5, scores, key=scores.__getitem__)
            found[issue.number] = [Similar(ordered[o].number, scores[o], scores[o] > 0.6) for o in best]
    return found
