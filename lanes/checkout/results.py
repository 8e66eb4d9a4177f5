"""What came of a command, and of a run of tests."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lanes.checkout.test_id_match import TestIdIndex
from state.models.reading import Reading, Tally

Outcome = Literal["passed", "failed", "skipped"]
_WORST_FIRST: tuple[Outcome, ...] = ("failed", "skipped", "passed")


@dataclass(frozen=True)
class Ran:
    code: int
    stdout: str
    stderr: str
    timed_out: bool = False


@dataclass(frozen=True)
class SuiteResult:
    command: str
    """As a person would type it."""
    code: int
    timed_out: bool
    started: bool
    runner: str | None
    outcomes: dict[str, Outcome]
    reading: Reading

    @property
    def tally(self) -> Tally | None:
        return self.reading.tally

    def outcome_of(self, test: str) -> Outcome | None:
        """Of a test in any spelling, a file or a suite: the worst among all that it names."""
        return worst(self.outcomes[name] for name in self.tests_named(test))

    def tests_named(self, test: str) -> list[str]:
        """The keys of `outcomes` that this spelling means."""
        return self._index.find(test)

    @cached_property
    def _index(self) -> TestIdIndex:
        return TestIdIndex(self.outcomes)


def worst(outcomes: Iterable[Outcome]) -> Outcome | None:
    return min(outcomes, key=_WORST_FIRST.index, default=None)
