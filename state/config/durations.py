"""Durations as people write them: `90s`, `30m`, `1h30m`, `7d`."""

import re

_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = r"(\d{1,9}(?:\.\d+)?) ?([smhd]) ?"
_LONGEST = 3650 * _SECONDS_IN["d"]


def parse_duration(text: object) -> float:
    """Parse a duration into seconds."""
    written = str(text).strip().lower()
    parts = re.findall(_PART, written) if re.fullmatch(f"(?:{_PART})+", written) else []
    seconds = sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
    if not 0 < seconds <= _LONGEST:
        raise ValueError("Give a positive number with a unit of s, m, h or d, such as 30m")
    return seconds
