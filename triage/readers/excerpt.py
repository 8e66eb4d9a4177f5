"""Choose the few lines that a person needs: each distinct error once, with what surrounds it."""

import re
from collections import Counter
from collections.abc import Sequence

from state.models.reading import EXCERPT_LINES, Failure
from triage.readers.text import clip_line

LINE_CHARS = 400
_MOST_ERRORS_SHOWN = 7
_EXPECTED = re.compile(r"^ *+Expected.*", re.MULTILINE)
_NUMBERS = re.compile(r"\d+")


def excerpt_of(failures: Sequence[Failure]) -> str:
    by_message: dict[str, Failure] = {}
    for failure in failures:
        by_message.setdefault(_error_of(failure), failure)
    # Errors that differ only in their numbers come after one of each other kind.
    repeats: Counter[str] = Counter()
    rank = {}
    for message in by_message:
        rank[message] = repeats[shape := _NUMBERS.sub("", message)]
        repeats[shape] += 1
    chosen = set(sorted(by_message, key=rank.__getitem__)[:_MOST_ERRORS_SHOWN])
    shown = [failure for message, failure in by_message.items() if message in chosen]
    hidden = len(failures) - len(shown)
    most_lines = EXCERPT_LINES - bool(hidden)
    lines: list[str] = []
    for position, failure in enumerate(shown):
        lines += _passage(failure, (most_lines - len(lines)) // (len(shown) - position))
    if hidden:
        lines.append(f"... and {hidden} more")
    return "\n".join(clip_line(line, LINE_CHARS) for line in lines)


def _error_of(failure: Failure) -> str:
    """Give the message, with the expected value where the message names only a matcher, as Jest's do."""
    expected = _EXPECTED.search(failure.detail) if "expect(received)" in failure.message else None
    return f"{failure.message} {expected[0]}" if expected else failure.message


def _passage(failure: Failure, most_lines: int) -> list[str]:
    title = [" ".join(f"FAILED {failure.test}".splitlines())] if failure.test else []
    # A row of carets is not worth one of so few lines.
    lines = [line for line in failure.detail.splitlines() if line.strip(" \t^~")]
    stated_at = _line_that_states(failure.message, lines)
    if stated_at is None:
        lines, stated_at = [failure.message, *lines], 0
    most_lines -= len(title)
    start = max(0, min(stated_at - most_lines // 3, len(lines) - most_lines))
    return title + lines[start : start + most_lines]


def _line_that_states(message: str, lines: Sequence[str]) -> int | None:
    """Find the message's line. The last match wins, since quoted source with the same words comes first."""
    opening = message[:80]
    for at in reversed(range(len(lines))):
        if opening in lines[at]:
            return at
    for at, line in enumerate(lines):
        introduction = line.removeprefix("E ").strip()
        if introduction.endswith(":") and message.startswith(introduction):
            return at
    return None
