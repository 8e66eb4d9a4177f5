"""Clean and shorten text."""

import re

DETAIL_CHARS = 6_000
MESSAGE_CHARS = 2_000
GAP = "[...]"
NO_ERROR_SHOWN = "Failed, with no error shown"

# `gh` spells the escape character `^[`, and pytest's XML spells it `#x1B`.
_ANSI = re.compile(
    r"(?:\x1b|\^\[|#x1B|␛)\[[0-9;:?]{0,60}+[A-HJKSTfhlmnsu]"
    r"|\x1b\][^\x07\x1b\n]{0,2000}+(?:\x07|\x1b\\)"
    r"|\x1b(?:\[[0-?]{0,60}+[ -/]?[@-~]|[()][0-B]|[=>78M])"
)
_INVISIBLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufeff]")


def plain(text: str) -> str:
    """Remove colours, control characters and byte-order marks."""
    if text.isprintable() and "^[" not in text and "#x1B" not in text and "␛" not in text:
        return text
    return _INVISIBLE.sub("", _ANSI.sub("", text))


def clip_line(line: str, limit: int) -> str:
    return line if len(line) <= limit else line[: limit - 3] + "..."


def clip_middle(text: str, limit: int = DETAIL_CHARS) -> str:
    """Keep the start and the end, in whole lines where there are any."""
    if len(text) <= limit:
        return text
    half = (limit - len(GAP) - 2) // 2
    start, end = text[:half], text[-half:]
    if (cut := start.rfind("\n")) > half // 2:
        start = start[:cut]
    if 0 <= (cut := end.find("\n")) < half // 2:
        end = end[cut + 1 :]
    return f"{start}\n{GAP}\n{end}"


def headline(text: str) -> str:
    """Give the first line of an error, with the next if the first only introduces it."""
    first, _, rest = text.strip().partition("\n")
    first = first.rstrip()
    if first.endswith(":"):
        first += " " + rest.lstrip().partition("\n")[0]
    return clip_line(first.strip(), MESSAGE_CHARS)
