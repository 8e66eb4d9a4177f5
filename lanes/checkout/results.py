"""The results of a command, and of a run of tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lanes.checkout.test_id_match import TestIdIndex
from state.models.reading import Reading, Tally

TestOutcome = Literal["passed", "failed", "skipped"]
_WORST_FIRST: tuple[TestOutcome, ...] = ("failed", "skipped", "passed")


@dataclass(frozen=True)
class CommandResult:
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
    outcomes: dict[str, TestOutcome]
    reading: Reading

    @property
    def tally(self) -> Tally | None:
        return self.reading.tally

    def outcome_of(self, test: str) -> TestOutcome | None:
        """Return the worst outcome among all that a test, a file or a suite names, in any spelling."""
        return min((self.outcomes[name] for name in self.tests_named(test)), key=_WORST_FIRST.index, default=None)

    def tests_named(self, test: str) -> list[str]:
        """List the keys of `outcomes` that this spelling means."""
        return self._index.find(test)

    @cached_property
    def _index(self) -> TestIdIndex:
        return TestIdIndex(self.outcomes)
