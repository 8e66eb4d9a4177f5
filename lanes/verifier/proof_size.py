"""How many passes it takes to show that a flaky test is fixed."""

from itertools import count
from math import prod

FAILURES_TO_SEE = 5
"""On the base. Fewer would call for many more passes, and more would save few."""
_GREATEST_CHANCE = 0.01


def passes_needed(failed: int, runs: int) -> int:
    """Count the passes that a patch which changes nothing would get at most once in 100 tries (Fisher's test).

    The test failed `failed` times, at least once, in `runs` runs on the base.
    """

    def chance(passes: int) -> float:
        """That every failure falls among the base's runs."""
        return prod((runs - each) / (runs + passes - each) for each in range(failed))

    return next(passes for passes in count(1) if chance(passes) <= _GREATEST_CHANCE)
