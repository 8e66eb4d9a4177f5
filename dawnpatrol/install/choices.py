"""The options of `init`, which the workflow remembers for the next time."""

import re
import zlib
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from typing import Literal

from cronsim import CronSim, CronSimError

from gateways.errors import UsageError
from state.config.cron import Cron, checked_expression, checked_zone
from state.models.base import Model

_CRON_FIELD = re.compile(r"(?:[\d*,/-]|[A-Za-z]{3})+", re.ASCII)
_SHORTEST_INTERVAL = timedelta(minutes=5)


class Choices(Model):
    agent: Literal["claude", "codex", "none"] | None = None
    source: str | None = None
    cron: str | None = None
    timezone: str | None = None
    on_failure: bool = False
    on_comment: bool = False

    @property
    def agent_name(self) -> str | None:
        return None if self.agent == "none" else self.agent

    @property
    def timetable(self) -> Cron | None:
        return Cron(self.cron, self.timezone or "UTC") if self.cron else None


def default_cron(project: str) -> str:
    """Choose a weekday morning schedule. The minute varies by project, since GitHub drops runs at busy minutes."""
    minutes = [minute for minute in range(6, 55) if minute % 5]
    return f"{minutes[zlib.crc32(project.encode(errors='replace')) % len(minutes)]} 6 * * 1-5"


def checked_cron(cron: str) -> str:
    fields = cron.split()
    cause = f"{cron!r} is not a schedule that GitHub takes"
    remedy = "Give minute, hour, day, month and weekday (0-6), in quotes: --cron '17 6 * * 1-5'."
    if len(fields) != 5 or not all(map(_CRON_FIELD.fullmatch, fields)) or re.search(r"(?<!/)7", fields[4]):
        raise UsageError(cause, remedy)
    try:
        times = list(islice(CronSim(" ".join(fields), datetime(2024, 1, 1, tzinfo=UTC)), 30))
    except CronSimError as error:
        raise UsageError(f"{cause} ({error})", remedy) from error
    if any(later - earlier < _SHORTEST_INTERVAL for earlier, later in pairwise(times)):
        raise UsageError(cause, "Leave at least 5 minutes between runs.")
    return " ".join(fields)


def checked_local_cron(cron: str) -> str:
    """Check a schedule for `tick`, which has none of GitHub's limits."""
    try:
        return checked_expression(cron)
    except ValueError as error:
        raise UsageError(f"{cron!r} is not a schedule", f"{error}.") from error


def checked_timezone(name: str) -> str | None:
    """Return the zone's proper spelling, or None for UTC, GitHub's default."""
    try:
        zone = checked_zone(name)
    except ValueError as error:
        raise UsageError(f"{name!r} is not a time zone known here", f"{error}.") from error
    return None if zone == "UTC" else zone
