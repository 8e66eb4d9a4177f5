"""Experiments on a test alone: under other seeds, in other time zones, twice over, and on a busy machine."""

import logging
from math import comb

from lanes.flaky.conditions import Conditions
from lanes.flaky.counted_runs import CONFIRMING_RUNS, CountedRuns, turns
from lanes.flaky.explanation import Explanation
from state.models.cause import RootCause

log = logging.getLogger(__name__)

# At any hour, the date in one of the first two is not UTC's. The third has summer time, and the fourth an odd offset.
_TIME_ZONES = ("Pacific/Kiritimati", "Pacific/Pago_Pago", "America/New_York", "Asia/Kathmandu", "UTC")
_FIRST_RUNS_UNDER_LOAD = 3
_MOST_RUNS_UNDER_LOAD = 16
_GREATEST_CHANCE = 0.001
_MOST_SEEDS_TO_CONFIRM = 2


class SeedSearch:
    """Repeats the test, each time under other seeds where the runner has any."""

    def __init__(self, runs: CountedRuns) -> None:
        self._runs, self._tried = runs, 0
        self.failing: list[Conditions] = []
        self.passing: list[Conditions] = []

    def repeat(self, total: int) -> Explanation | None:
        """Go on until it has both failed and passed, or has run `total` times. Then see whether a seed decides."""
        commands = self._runs.commands
        if self._tried >= total or (self.failing and self.passing):
            return None
        log.info("Running it alone, up to %d times", total - self._tried)
        while self._tried < total and not (self.failing and self.passing):
            self._tried += 1
            seed = self._tried if commands.runner == "pytest" else None
            conditions = Conditions(hash_seed=seed, random_seed=seed if commands.can_start_from_python else None)
            if (failed := self._runs.fails(conditions)) is not None:
                (self.failing if failed else self.passing).append(conditions)
        if commands.runner != "pytest" or not self.passing:
            return None
        found = (self._by_seed(failing, self.passing[0]) for failing in self.failing[:_MOST_SEEDS_TO_CONFIRM])
        return next(filter(None, found), None)

    def _by_seed(self, failing: Conditions, passing: Conditions) -> Explanation | None:
        bad, good = failing.hash_seed, passing.hash_seed
        log.info("It failed under seed %s, and passed under %s. Repeating both", bad, good)
        kinds = [("the order of a set", "PYTHONHASHSEED={}", Conditions(hash_seed=bad), Conditions(hash_seed=good))]
        if failing.random_seed is not None:
            kinds += [
                ("random numbers", "random.seed({})", Conditions(random_seed=bad), Conditions(random_seed=good)),
                ("random numbers and the order of a set", "both seeds at {}", failing, passing),
            ]
        for what, setting, fails, passes in kinds:
            if self._runs.always_differs(fails, passes):
                summary = f"It depends on {what}: it fails with {setting.format(bad)}, "
                summary += f"and passes with {setting.format(good)}."
                return Explanation(RootCause(kind="seed", summary=summary, proven=True), fails)
        return None


def in_other_time_zones(runs: CountedRuns, *, fails_alone: bool) -> Explanation | None:
    log.info("Running it in other time zones")
    for zone in _TIME_ZONES:
        there, here = Conditions(time_zone=zone), Conditions()
        failing, passing = (here, there) if fails_alone else (there, here)
        if runs.fails(there) is (not fails_alone) and runs.always_differs(failing, passing):
            does, does_here = ("passes", "fails") if fails_alone else ("fails", "passes")
            summary = f"It depends on the time zone: it {does} with TZ={zone}, and {does_here} in this machine's."
            return Explanation(RootCause(kind="environment", summary=summary, proven=True), failing)
    return None


def twice_in_one_process(runs: CountedRuns) -> Explanation | None:
    twice = Conditions(twice=True)
    if not (runs.commands.runner == "go" or runs.commands.can_start_from_python):
        return None
    log.info("Running it twice in one process")
    if not runs.always_differs(twice, Conditions()):
        return None
    summary = "It passes alone, and fails when it runs a second time in one process, so it pollutes itself."
    cause = RootCause(kind="order", summary=summary, proven=True, polluter=runs.commands.cases[0][:1000])
    return Explanation(cause, twice, is_last_resort=True)


def under_load(runs: CountedRuns) -> Explanation | None:
    """See whether it fails more often while every core is busy than chance would explain."""
    log.info("Running it under CPU load")
    busy = Conditions(under_load=True)
    if not any(runs.fails(busy) for _ in range(_FIRST_RUNS_UNDER_LOAD)):
        return None
    failed = {True: 0, False: 0}
    for number, is_busy in enumerate(turns(_MOST_RUNS_UNDER_LOAD), 1):
        failed[is_busy] += bool(runs.fails(busy if is_busy else Conditions()))
        if number % 2 or (each := number // 2) < CONFIRMING_RUNS:
            continue
        if chance_of_split(failed[True], failed[False], each) <= _GREATEST_CHANCE:
            summary = f"It depends on timing: it failed {failed[True]} of {each} runs under CPU load, "
            summary += f"and {failed[False]} of {each} without."
            return Explanation(RootCause(kind="timing", summary=summary, proven=True), busy, failed[True] == each)
        if failed[True] <= failed[False]:
            break
    return None


def chance_of_split(more: int, fewer: int, each: int) -> float:
    """Return how often chance puts so many of the failures in the first of two equal sets of runs (Fisher's test)."""
    total = more + fewer
    return sum(comb(each, first) * comb(each, total - first) for first in range(more, total + 1)) / comb(
        2 * each, total
    )
