"""What was spent today and what is left, for triage and for routines. A day is the last 24 hours."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class DailyUsage:
    attempts: int
    dollars: float

    def dollars_left(self, cap: float) -> float:
        # Rounded, or ten charges of 0.1 would leave a sliver of one dollar.
        return round(cap - self.dollars, 6)


def is_today(at: datetime, now: datetime) -> bool:
    return now - at < timedelta(days=1)


def used_today(charges: Iterable[tuple[datetime, int, float]], now: datetime) -> DailyUsage:
    """Add up today's charges, each given as (when, attempts, dollars)."""
    today = [DailyUsage(attempts, dollars) for at, attempts, dollars in charges if is_today(at, now)]
    return DailyUsage(sum(spend.attempts for spend in today), sum(spend.dollars for spend in today))
