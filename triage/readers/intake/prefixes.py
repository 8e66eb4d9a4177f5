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
    """Where labelled streams interleave, each is put back together, and the one that ended last comes last."""
    announced: set[str] = set()
    streams: dict[str, list[str]] = {}
    for line in lines:
        found = _LABEL.match(line)
        if found and (label := _label(found, line, announced)):
            streams[label] = stream = streams.pop(label, [])
            stream.append(line[found.end() :])
            continue
        if streams:
            yield from (held for stream in streams.values() for held in stream)
            streams.clear()
        if line.startswith("Attaching to "):
            announced.update(line.removeprefix("Attaching to ").split(", "))
        elif "$ " in line and (opening := _PNPM_OPENING.match(line)):
            announced.add(opening[1])
        yield line
    yield from (held for stream in streams.values() for held in stream)


def after_label(line: str) -> str:
    """The line without whatever could be a label, for a reader that cannot see the evidence."""
    return line[found.end() :] if (found := _LABEL.match(line)) else line


def _label(found: re.Match[str], line: str, announced: set[str]) -> str | None:
    """Tables, log levels and `file:symbol:` look like labels, so each kind needs its own evidence."""
    kind = found.lastgroup or ""
    label = found[kind]
    if kind == "ant":
        return "ant" if len(label) == _ANT_WIDTH or label in _LONG_ANT_TASKS else None
    if kind == "task" and " " not in label and line.startswith(_TURBO_OPENINGS, found.end()):
        announced.add(label)
    is_replica = kind == "compose" and _REPLICA.fullmatch(label)
    return label if kind == "buildkit" or is_replica or label in announced else None
