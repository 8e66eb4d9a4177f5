"""What was spent today and what is left, for triage and for routines."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

Day = Literal["utc-day", "last-24-hours"]
"""Triage counts by date, so that a morning which starts a little earlier than the last still has its whole budget."""


class DailyUsage(NamedTuple):
    attempts: int
    dollars: float

    def dollars_left(self, cap: float) -> float:
        # Rounded, or ten charges of 0.1 would leave a sliver of one dollar.
        return round(cap - self.dollars, 6)


def is_today(at: datetime, now: datetime, day: Day) -> bool:
    return at.date() == now.date() if day == "utc-day" else now - at < timedelta(days=1)


def used_today(charges: Iterable[tuple[datetime, int, float]], now: datetime, day: Day) -> DailyUsage:
    """Add up today's charges, each given as (when, attempts, dollars)."""
    today = [DailyUsage(attempts, dollars) for at, attempts, dollars in charges if is_today(at, now, day)]
    return DailyUsage(sum(spend.attempts for spend in today), sum(spend.dollars for spend in today))
