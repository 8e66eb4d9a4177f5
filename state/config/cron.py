"""Five-field cron, read in a time zone."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

_EXAMPLE = 'such as "30 7 * * 1-5" (minute, hour, day, month, weekday)'
_NOT_PLACES = {"localtime", "Factory", "posixrules"}
_USUAL_ZONE = re.compile(r"[A-Z][a-z]+([/_][A-Z][a-z]+)+")


@dataclass(frozen=True)
class Cron:
    expression: str
    zone: str = "UTC"

    def __str__(self) -> str:
        return f"{self.expression} ({self.zone})"

    def next_after(self, moment: datetime) -> datetime | None:
        """Find the next time. One that daylight saving skips comes when the clocks resume; a repeated one, once."""
        times = (time.astimezone(UTC) for time in CronSim(self.expression, moment.astimezone(ZoneInfo(self.zone))))
        # From within a repeated hour, cronsim also offers times in its first pass.
        return next((time for time in times if time > moment), None)

    def in_words(self) -> str:
        return f"{CronSim(self.expression, datetime.now(UTC)).explain()} ({self.zone})"


def checked_expression(text: str) -> str:
    expression = " ".join(text.split())
    if len(expression.split()) != 5:
        raise ValueError(f"Give five fields, {_EXAMPLE}")
    try:
        if Cron(expression).next_after(datetime.now(UTC)) is None:
            raise ValueError("No date ever matches it")
    except CronSimError as error:
        raise ValueError(f"{error}. Give five fields, {_EXAMPLE}") from error
    return expression


def checked_zone(name: str) -> str:
    """Return a zone's proper spelling. Listing the zones is slow, so it is done only for an unusual name."""
    # Some disks ignore case, and some have copies under posix/ and right/. Other machines would not know those names.
    if name == "UTC" or _USUAL_ZONE.fullmatch(name):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(name).key
    zones = {zone.lower(): zone for zone in available_timezones() - _NOT_PLACES}
    wanted = name.strip().lower().replace(" ", "_")
    if wanted in zones:
        return zones[wanted]
    nearest = [zone for zone in sorted(zones) if zone.endswith(f"/{wanted}")] or get_close_matches(wanted, zones, n=1)
    hint = f"Did you mean {zones[nearest[0]]}? " if nearest else ""
    raise ValueError(f"{hint}Give an IANA time zone, such as Europe/Berlin or UTC")
