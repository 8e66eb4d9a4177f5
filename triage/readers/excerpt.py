"""Choose the few lines that a person needs: each distinct error once, with what surrounds it."""

import re
from collections import Counter
from collections.abc import Sequence

from state.models.reading import EXCERPT_LINES, Failure
from triage.readers.text import clip_line

LINE_CHARS = 400
_MOST_ERRORS_SHOWN = 7
_NUMBERS = re.compile(r"\d+")


def excerpt_of(failures: Sequence[Failure]) -> str:
    by_message: dict[str, Failure] = {}
    for failure in failures:
        by_message.setdefault(failure.message, failure)
    # Errors that differ only in their numbers wait until each other kind has had its place.
    alike: Counter[str] = Counter()
    turns = {}
    for message in by_message:
        turns[message] = alike[shape := _NUMBERS.sub("", message)]
        alike[shape] += 1
    chosen = set(sorted(by_message, key=turns.__getitem__)[:_MOST_ERRORS_SHOWN])
    shown = [failure for message, failure in by_message.items() if message in chosen]
    hidden = len(failures) - len(shown)
    room = EXCERPT_LINES - bool(hidden)
    lines: list[str] = []
    for position, failure in enumerate(shown):
        lines += _passage(failure, (room - len(lines)) // (len(shown) - position))
    if hidden:
        lines.append(f"... and {hidden} more")
    return "\n".join(clip_line(line, LINE_CHARS) for line in lines)


def _passage(failure: Failure, room: int) -> list[str]:
    title = [" ".join(f"FAILED {failure.test}".splitlines())] if failure.test else []
    # A row of carets is not worth one of so few lines.
    lines = [line for line in failure.detail.splitlines() if line.strip(" \t^~")]
    stated_at = _line_that_states(failure.message, lines)
    if stated_at is None:
        lines, stated_at = [failure.message, *lines], 0
    room -= len(title)
    start = max(0, min(stated_at - room // 3, len(lines) - room))
    return title + lines[start : start + room]


def _line_that_states(message: str, lines: Sequence[str]) -> int | None:
    """The last one, since quoted source that holds the same words comes before the error."""
    opening = message[:80]
    for at in reversed(range(len(lines))):
        if opening in lines[at]:
            return at
    for at, line in enumerate(lines):
        introduction = line.removeprefix("E ").strip()
        if introduction.endswith(":") and message.startswith(introduction):
            return at
    return None
