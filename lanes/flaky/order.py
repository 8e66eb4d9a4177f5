"""Find the tests whose running first decides whether a test fails."""

import logging
import random
import re
from collections.abc import Callable, Iterator, Sequence
from os.path import commonprefix

from lanes.flaky.conditions import Conditions
from lanes.flaky.counted_runs import CountedRuns
from lanes.flaky.explanation import Explanation
from state.markup import count, one_line
from state.models.cause import RootCause

log = logging.getLogger(__name__)

_SHUFFLES = 8
_MOST_PAIRS = 100
_MOST_NEEDED_TESTS = 3
_LONGEST_NAME = 150
_GO_FUNCTION = re.compile(r"(\S+?\.)??(?:Test|Fuzz|Example)\w*(?=/|$)")


class OrderSearch:
    """Looks for company in which the test does the opposite of what it does alone."""

    def __init__(self, runs: CountedRuns, *, fails_alone: bool) -> None:
        self._runs, self._commands, self._fails_alone = runs, runs.commands, fails_alone
        self._others: list[str] = []
        self._tried: set[tuple[tuple[str, ...], int | None]] = set()

    def in_own_file(self) -> Explanation | None:
        """Try a few orders of its file, which takes moments where the suite takes minutes."""
        if self._commands.runner != "pytest":
            return None
        log.info("Running it among the tests of its file")
        return self._among(self._commands.own_file, shuffles=0)

    def in_whole_orders(self) -> Explanation | None:
        log.info("Running it in the suite, and in other orders")
        return self._among(self._commands.suite, _SHUFFLES)

    def _among(self, command: str, shuffles: int) -> Explanation | None:
        _, run = self._runs.run(command)
        tests = list(run.pytest.order) or list(run.outcomes)
        self._others = _neighbours(self._commands.runner, self._commands.cases, tests)
        orders = self._orders(tests, shuffles)
        return next(filter(None, (self._narrowed(tuple(others), shuffle) for others, shuffle in orders)), None)

    def in_pairs(self) -> Explanation | None:
        """Try one test at a time, the nearest first. In a longer order, a third test may undo what it does."""
        if self._commands.runner != "pytest" or not self._others:
            return None
        case = self._commands.cases[0]
        nearest = sorted(self._others, key=lambda other: -len(commonprefix([other, case])))[:_MOST_PAIRS]  # noqa: RUF071
        log.info("Running it after each of %s", count(len(nearest), "other test"))
        return next(filter(None, (self._narrowed((other,), None) for other in nearest)), None)

    def _orders(self, tests: list[str], shuffles: int) -> Iterator[tuple[Sequence[str], int | None]]:
        others, seeds = self._others, range(1, shuffles + 1)
        if self._commands.runner != "pytest":
            yield from ((others, seed) for seed in (None, *seeds))
            return
        place = next((place for place, test in enumerate(tests) if test in self._commands.cases), 0)
        shuffled = (random.Random(seed).sample(others, len(others)) for seed in seeds)
        yield from ((order, None) for order in (tests[:place], others, others[::-1], *shuffled))

    def _narrowed(self, others: tuple[str, ...], shuffle: int | None) -> Explanation | None:
        def is_changed(company: Sequence[str]) -> bool:
            return self._runs.fails_with(company, shuffle) is (not self._fails_alone)

        if not others or (others, shuffle) in self._tried:
            return None
        self._tried.add((others, shuffle))
        # Twice, so that a failure by chance seldom costs a bisection.
        if not (is_changed(others) and is_changed(others)):
            return None
        log.info("It %s with %s", "passes" if self._fails_alone else "fails", count(len(others), "other test"))
        if not (needed := needed_tests(others, is_changed)):
            return None
        together, alone = Conditions(others=needed, shuffle=shuffle), Conditions()
        failing, passing = (alone, together) if self._fails_alone else (together, alone)
        log.info("Confirming it with %s", one_line(" and ".join(needed)))
        return Explanation(self._cause(needed), failing) if self._runs.always_differs(failing, passing) else None

    def _cause(self, needed: tuple[str, ...]) -> RootCause:
        names = " and ".join(one_line(test, _LONGEST_NAME) for test in needed)
        if self._fails_alone:
            summary = f"It fails alone, and passes after {names}, whose set-up it needs."
            return RootCause(kind="order", summary=summary, proven=True)
        summary = f"It passes alone, and fails whenever it runs after {names}."
        if self._commands.runner == "pytest" and self._runs.fails_in_order([*self._commands.cases, *needed]):
            summary = (
                f"It passes alone, and fails in any run with {names}, even before it: loading that file is enough."
            )
        return RootCause(kind="order", summary=summary, proven=True, polluter=needed[-1][:1000])


def needed_tests(tests: Sequence[str], is_enough: Callable[[Sequence[str]], bool]) -> tuple[str, ...]:
    """Bisect tests that are enough together, down to those that are needed. Return none if there are too many."""
    needed: tuple[str, ...] = ()
    while tests and len(needed) < _MOST_NEEDED_TESTS:
        too_few, enough = 0, len(tests)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            too_few, enough = (too_few, middle) if is_enough([*tests[:middle], *needed]) else (middle, enough)
        needed, tests = (tests[too_few], *needed), tests[:too_few]
        if not tests or is_enough(needed):
            return needed
    return ()


def _neighbours(runner: str, cases: Sequence[str], tests: Sequence[str]) -> list[str]:
    """List the other tests that share its process: all of pytest's, a Go package's, or a JavaScript file's."""
    if runner == "pytest":
        return [test for test in tests if test not in cases]
    if runner != "go":
        file = cases[0].partition(" > ")[0]
        return [test for test in tests if test.startswith(f"{file} > ") and test not in cases]
    own, found = _GO_FUNCTION.match(cases[0]), filter(None, map(_GO_FUNCTION.match, tests))
    return list(dict.fromkeys(each[0] for each in found if own and each[1] == own[1] and each[0] != own[0]))
