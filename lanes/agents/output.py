"""Read what an agent printed."""

import sys
from typing import Any

from gateways.secrets import redact
from state.models.work import MOST_DOLLARS
from triage.readers.reports.lines import json_object

_LAST_LINES = 12
_LAST_CHARACTERS = 1500


def json_lines(output: str) -> list[dict[str, Any]]:
    # Not splitlines: a JSON string may hold other line separators unescaped.
    return [value for line in output.split("\n") if (value := json_object(line)) is not None]


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def as_cost(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(min(value, MOST_DOLLARS)) if 0 <= value <= sys.float_info.max else None


def output_tail(output: str, lines: int = _LAST_LINES) -> str:
    # Redacted before it is cut, since half a secret is not recognised.
    kept = [line.rstrip() for line in redact(output).splitlines() if line.strip()]
    return "\n".join(kept[-lines:])[-_LAST_CHARACTERS:]
