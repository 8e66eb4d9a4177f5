"""Find the block of lines that a runner prints for one failure, and trim it to what a person needs."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from textwrap import dedent

from triage.readers.text import clip_middle, headline

Lines = Sequence[str]

_MOST_FRAMES = 4
_FRAME = re.compile(r"\s*+(?:at \S|\u276f \S++(?: \S++)?:\d+$|# \S+:\d+:in |from \S+:\d|\d++: +\S++$)")
_LIBRARY_FRAME = re.compile(
    r"node_modules|node:internal|\(internal/|/gems/|/rustc/|: (?:core|std|__rustc)::|at (?:app//)?(?:org\.(?:junit"
    r"|testng|hamcrest|gradle|scalatest)\.|junit\.|sun\.reflect|\S*?(?:jdk\.internal|java\.lang)\.reflect"
    r"|System\.Runtime\.)|: rust_begin_unwind"
)
_STEP_ENDED = (
    "##[error]Process completed",
    "##[error]The operation was canceled",
    "##[error]The process ",
    'The command "',
)


@dataclass(frozen=True)
class LogBlock:
    at: int
    title: re.Match[str]
    body: Lines

    @property
    def span(self) -> range:
        return self.span_with(self.body)

    def span_with(self, body: Lines) -> range:
        """Give the lines of the title and of a shortened body."""
        return range(self.at, self.at + 1 + len(body))


def blocks(
    lines: Lines, opens: re.Pattern[str], closes: Callable[[str], object] = lambda _: False
) -> Iterator[LogBlock]:
    """Find the blocks. Each runs to the next line that opens or closes one; a line that does both opens one."""
    start, title = 0, None
    for at, line in enumerate(lines):
        found = opens.match(line)
        if title and (found or closes(line) or line.startswith(_STEP_ENDED)):
            yield LogBlock(start, title, lines[start + 1 : at])
            title = None
        if found:
            start, title = at, found
    if title:
        yield LogBlock(start, title, lines[start + 1 :])


def matching(pattern: re.Pattern[str], lines: Lines) -> list[tuple[int, str]]:
    return [(at, line) for at, line in enumerate(lines) if pattern.match(line)]


def without_prefix(prefix: re.Pattern[str], lines: Lines) -> list[str]:
    return [line[found.end() :] if (found := prefix.match(line)) else line for line in lines]


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def at_margin(line: str) -> bool:
    return bool(line[:1].strip())


def until(lines: Lines, stops: Callable[[str], object]) -> Lines:
    return lines[: next((at for at, line in enumerate(lines) if stops(line)), len(lines))]


def starting_at(lines: Lines, starts: Callable[[str], object]) -> Lines:
    """Give the lines from the first that `starts` accepts, or none."""
    return lines[len(until(lines, starts)) :]


def deeper_than(depth: int, lines: Lines) -> Lines:
    return until(lines, lambda line: line and indent(line) <= depth)


def first_line(lines: Lines) -> str:
    return headline("\n".join(lines[:40]))


def detail_of(lines: Lines) -> str:
    """Join the lines with only the top of each stack, so that a `Caused by` further down is kept."""
    kept: list[str] = []
    stack: list[str] = []
    for line in (*lines, ""):
        if _FRAME.match(line):
            stack.append(line)
            continue
        own = [frame for frame in stack if not _LIBRARY_FRAME.search(frame)]
        kept += [*(own[:_MOST_FRAMES] or stack[:1]), line]
        stack = []
    return clip_middle(dedent("\n".join(kept)).strip("\n"))
