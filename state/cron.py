"""Five-field cron, read in a time zone."""

from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_EXAMPLE = 'such as "30 7 * * 1-5" (minute, hour, day, month, weekday)'


@dataclass(frozen=True)
class Cron:
    expression: str
    zone: str = "UTC"

    def __str__(self) -> str:
        return f"{self.expression} ({self.zone})"

    def next_after(self, moment: datetime) -> datetime | None:
        """A time that daylight saving skips fires when the clocks resume, and one that it repeats fires once."""
        fires = (fire.astimezone(UTC) for fire in CronSim(self.expression, moment.astimezone(ZoneInfo(self.zone))))
        # From within a repeated hour, cronsim also offers times in its first pass.
        return next((fire for fire in fires if fire > moment), None)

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
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise ValueError("Give an IANA time zone, such as Europe/Berlin or UTC") from error
    return name
