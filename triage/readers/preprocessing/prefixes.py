"""Remove the labels that wrappers put on each line of the tools that they run."""

import re
from collections.abc import Iterator, Sequence

_NAME = r"[@\w/.-]++"
_LABEL = re.compile(
    # A problem matcher puts its mark in front of the label.
    r"(?P<mark>##\[(?:error|warning)\])?"
    r"(?:(?P<buildkit>#\d{1,4}) \d+\.\d+"
    r"|(?P<compose>[\w.-]++) ++\|"
    rf"|(?:➤ YN\d{{4}}: )?\[(?P<yarn>{_NAME})\]:"
    r"|(?P<bracket> *+\[[@\w/.:-]++ *+\])"
    rf"|(?P<task>{_NAME}[: ][a-z][\w-]*+(?::[a-z][\w-]*+)*+):"
    rf"|(?P<package>{_NAME}):)(?: |$)"
)
# Lines by which a wrapper shows that it uses a label. Each alternative captures that label.
_ANNOUNCEMENT = re.compile(
    rf"({_NAME}:[a-z][\w:-]*): (?:cache (?:miss|hit|bypass)|> )"  # Turborepo
    rf"|({_NAME} [a-z][\w:-]*+)\$ "  # pnpm
    rf"|({_NAME} [a-z][\w:-]*): Exited with code \d++$"  # Bun
    rf"|({_NAME}): (?:> @?[\w/.-]++@\S*+ \S|> nx run |yarn run v\d)"  # Lerna and Nx
    rf"|> (?:nx run )?({_NAME}):[a-z]"
    rf"|lerna (?:ERR!|info run) .{{0,200}} in '({_NAME})'|lerna success - ({_NAME})$"
    rf"|(?:➤ YN\d{{4}}: )?\[({_NAME})\]: Process (?:started|exited)"  # Yarn
    r"|(\[[@\w/.:-]++ *+\]) (?:> @?[\w/.-]++@\S*+ \S|yarn run v\d)"  # concurrently and npm-run-all
)
_EXITED = re.compile(r"(\[[@\w/.:-]++ *+\]) .* exited with code (?:\d++|SIG[A-Z]++|null)$")
_LOG_LEVEL = re.compile(r"(?i)\W*+(?:trace|debug|info|notice|warn(?:ing)?|error|fatal)\W*+")
_REPLICA = re.compile(r"[A-Za-z].*[_-]\d+")
_ANT_TASK = re.compile(r" *+\[[a-z][a-z:-]++\]")
_ANT_WIDTH = 11
_LONG_ANT_TASKS = {"[junitlauncher]", "[checkstyle]", "[scalatest]"}
_DEEPEST = 2

LabelledLine = tuple[str, str]
"""The package that printed a line, or "" where no label names one, and the line without its label."""


def without_prefixes(lines: Sequence[str], script: str = "", depth: int = 1) -> Iterator[LabelledLine]:
    """Remove the labels, and gather each package's lines at the place where its last one was."""
    announced = _announced(lines, script)
    streams: dict[str, list[str]] = {}
    order: list[str | None] = []
    ends: dict[str, tuple[int, str]] = {}
    breaks = 0
    for line in lines:
        found = _LABEL.match(line)
        if found and (stream := _stream_of(found, announced)):
            key, package = stream
            # Ant and BuildKit have headings of their own between the lines, which must stay in order.
            key = key if package else f"{key} {breaks}"
            streams.setdefault(key, []).append((found["mark"] or "") + line[found.end() :])
            ends[key] = len(order), package
            order.append(None)
        else:
            breaks += 1
            order.append(line)
    ending_at = {at: (package, streams[key]) for key, (at, package) in ends.items()}
    for at, unlabelled in enumerate(order):
        if unlabelled is not None:
            yield "", unlabelled
        elif at in ending_at:
            package, own = ending_at[at]
            inner = without_prefixes(own, depth=depth + 1) if depth < _DEEPEST else (("", text) for text in own)
            yield from ((name or package, text) for name, text in inner)


def after_label(line: str) -> str:
    """Remove whatever could be a label, for a caller that sees only one line."""
    return line[found.end() :] if (found := _LABEL.match(line)) else line


def _announced(lines: Sequence[str], script: str) -> set[str]:
    likely = (line for line in lines if ": " in line or "$ " in line or line.startswith((">", "[", "lerna ")))
    labels = {found[found.lastindex or 0] for found in map(_ANNOUNCEMENT.match, likely) if found}
    text = "\n".join(lines)
    if "Attaching to " in text:
        for line in lines:
            if line.startswith("Attaching to "):
                labels.update(line.removeprefix("Attaching to ").split(", "))
    if " exited with code " in text or "concurrently " in text or "concurrently " in script:
        labels |= _of_concurrently(lines, script)
    return labels


def _of_concurrently(lines: Sequence[str], script: str) -> set[str]:
    """Find the labels whose command was seen to exit. One that hangs is known by the command that started it."""
    exited = {found[1] for found in map(_EXITED.match, lines) if found and not _LOG_LEVEL.fullmatch(found[1])}
    echoes = [script, *(line for line in lines if line.startswith(("> ", "$ ")))]
    words = {word for echo in echoes if "concurrently " in echo for word in re.findall(r"[@\w/.-]++", echo)}
    if not words and len(exited) < 2 and "[0]" not in exited:
        return set()
    seen = {found["bracket"] for found in map(_LABEL.match, lines) if found and found["bracket"]}
    numbers = {f"[{number}]" for number in range(len(seen))}
    return exited | {label for label in seen if label in numbers or label.strip("[ ]").rpartition(":")[2] in words}


def _stream_of(found: re.Match[str], announced: set[str]) -> tuple[str, str] | None:
    """Give a label's stream and package. Tables, log levels and `file:symbol:` look the same, so it needs evidence."""
    kind = found.lastgroup or ""
    label = found[kind]
    if kind == "buildkit":
        return label, ""
    if label in announced or (kind == "compose" and _REPLICA.fullmatch(label)):
        return label, re.split("[: ]", label)[0] if kind == "task" else label.strip("[ ]")
    if kind == "bracket" and (len(label) == _ANT_WIDTH or label in _LONG_ANT_TASKS) and _ANT_TASK.fullmatch(label):
        return "ant", ""
    return None
