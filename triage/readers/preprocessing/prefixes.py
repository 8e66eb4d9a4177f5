"""Remove the labels that wrappers put on each line of the tools that they run."""

import re
from collections.abc import Iterable, Iterator

_LABEL = re.compile(
    r"(?P<buildkit>#\d{1,4}) \d+\.\d+(?: |$)"
    r"|(?P<compose>[\w.-]++) ++\|(?: |$)"
    r"|(?P<ant> *+\[[a-z][a-z:-]++\])(?: |$)"
    r"|(?P<task>[@\w/.-]++[: ][a-z][\w-]*+(?::[a-z][\w-]*+)*+):(?: |$)"
)
_REPLICA = re.compile(r"[A-Za-z].*[_-]\d+")
_TURBO_OPENINGS = ("cache miss", "cache hit", "cache bypass", "> ")
_PNPM_OPENING = re.compile(r"([@\w/.-]++ [a-z][\w:-]*+)\$ ")
_ANT_WIDTH = 11
_LONG_ANT_TASKS = {"[junitlauncher]", "[checkstyle]", "[scalatest]"}


def without_prefixes(lines: Iterable[str]) -> Iterator[str]:
    """Remove the labels, and regroup interleaved streams in the order in which they ended."""
    announced: set[str] = set()
    streams: dict[str, list[str]] = {}
    for line in lines:
        found = _LABEL.match(line)
        if found and (label := _label(found, line, announced)):
            streams[label] = stream = streams.pop(label, [])
            stream.append(line[found.end() :])
            continue
        if streams:
            yield from (text for stream in streams.values() for text in stream)
            streams.clear()
        if line.startswith("Attaching to "):
            announced.update(line.removeprefix("Attaching to ").split(", "))
        elif "$ " in line and (opening := _PNPM_OPENING.match(line)):
            announced.add(opening[1])
        yield line
    yield from (text for stream in streams.values() for text in stream)


def after_label(line: str) -> str:
    """Remove whatever could be a label, for a caller that sees only one line."""
    return line[found.end() :] if (found := _LABEL.match(line)) else line


def _label(found: re.Match[str], line: str, announced: set[str]) -> str | None:
    """Confirm a label. Tables, log levels and `file:symbol:` look the same, so each kind needs evidence."""
    kind = found.lastgroup or ""
    label = found[kind]
    if kind == "ant":
        return "ant" if len(label) == _ANT_WIDTH or label in _LONG_ANT_TASKS else None
    if kind == "task" and " " not in label and line.startswith(_TURBO_OPENINGS, found.end()):
        announced.add(label)
    is_replica = kind == "compose" and _REPLICA.fullmatch(label)
    return label if kind == "buildkit" or is_replica or label in announced else None
