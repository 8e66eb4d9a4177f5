"""The results of a command, and of a run of tests."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gateways.process import Finished
from lanes.checkout.runners.pytest import PytestSession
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

    @classmethod
    def of(cls, done: Finished) -> "CommandResult":
        return cls(
            done.code, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"), done.timed_out
        )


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
    is_reported: bool = False
    """The runner gave us its report, so a test that `outcomes` lacks did not run. Otherwise it may have passed."""
    output: str = ""
    """Without colours. Of a long output, the start and the end."""
    pytest: PytestSession = field(default_factory=PytestSession)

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
