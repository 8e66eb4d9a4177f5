"""What CI's jobs did lately, from which we learn how far a first red run can be trusted."""

from datetime import timedelta
from typing import Literal

from state.models.base import Model, Moment

KEPT_FOR = timedelta(days=90)
LASTING_RUNS = 3
"""A failure has lasted once it shows in this many runs in a row."""


class Streak(Model):
    """How long a failure has gone on in one workflow."""

    runs: int = 1
    first_run: str
    group: str = ""
    """The class or suite of its tests."""
    group_runs: int = 1
    """The runs in a row in which any test of that group failed."""
    group_first_run: str

    @property
    def has_lasted(self) -> bool:
        return self.runs >= LASTING_RUNS

    @property
    def group_has_lasted(self) -> bool:
        return self.group_runs >= LASTING_RUNS


class PastFailure(Model):
    """One finding's failure in one job of one run."""

    suite: str
    job: str
    run: str
    at: Moment
    finding: str
    tests: tuple[str, ...] = ()
    """A sample."""
    streak: Streak
    then: Literal["unknown", "failed", "healed", "fixed", "retried", "rerun"] = "unknown"
    """What the job's next run did. `fixed` is a pass after a lane had reproduced it, and `retried` one within the job.

    `rerun` is a pass when the same run was started again. The streak goes on if the next run fails too.
    """

    @property
    def is_open(self) -> bool:
        return self.then in ("unknown", "rerun")

    @property
    def was_one_off(self) -> bool:
        return self.then in ("healed", "rerun") and not self.streak.has_lasted


class RunCounts(Model):
    last_run: str
    by_day: dict[str, int]


class CiHistory(Model):
    suites: dict[str, RunCounts] = {}
    failures: tuple[PastFailure, ...] = ()
    """Oldest first within each suite."""

    def runs_of(self, *suites: str) -> int:
        return sum(sum(self.suites[suite].by_day.values()) for suite in set(suites) if suite in self.suites)
