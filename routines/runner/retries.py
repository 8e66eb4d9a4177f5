"""Decide when a stage that starts without a schedule may try the same input again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import takewhile

from state.models.run_record import RunRecord, UpstreamRef

MOST_FAILURES = 3
_FAILURES = ("failed", "timed-out", "interrupted")
_PAUSE = timedelta(minutes=5)


@dataclass(frozen=True)
class Tries:
    """The last runs in a row that got one input and made no output."""

    last: RunRecord | None = None
    failures: int = 0

    @property
    def is_given_up(self) -> bool:
        return self.failures >= MOST_FAILURES

    def may_follow(self, now: datetime) -> bool:
        """Tell whether another may start unasked. A run that was killed says nothing of its input, so none waits."""
        if self.is_given_up:
            return False
        if self.last is None or self.last.status == "interrupted":
            return True
        return now >= (self.last.ended_at or self.last.started_at) + _PAUSE * max(self.failures, 1)


def tries_at(runs: Sequence[RunRecord], upstream: UpstreamRef | None, rejected: RunRecord | None) -> Tries:
    """Count the tries at one input: an upstream output, and any rejection to answer. `runs` are one stage's."""
    given = (upstream, rejected.run_id if rejected else None)
    ran = (run for run in reversed(runs) if run.status != "locked")
    tries = list(takewhile(lambda run: (run.upstream, run.revises) == given and not run.has_output, ran))
    return Tries(tries[0] if tries else None, sum(run.status in _FAILURES for run in tries))
