"""A short output of a runner, with what should be read from it."""

from dataclasses import dataclass
from textwrap import dedent

from state.models.reading import Tally


@dataclass
class Sample:
    runner: str
    text: str
    failing: dict
    tally: tuple | None = None
    flaky: tuple = ()
    passed: tuple = ()
    skipped: tuple = ()

    @property
    def lines(self):
        return dedent(self.text).strip("\n").replace("<=>", "=" * 70).replace("<->", "-" * 70).splitlines()

    @property
    def counts(self):
        return self.tally and Tally(passed=self.tally[0], failed=self.tally[1], skipped=self.tally[2])
