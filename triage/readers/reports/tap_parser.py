"""Parse TAP, from a report or a log, into trees of test points."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from textwrap import dedent

from triage.readers.reports.lines import ClippedOutput

VERSION = re.compile(r"TAP version \d", re.IGNORECASE)
PLAN = re.compile(r"1\.\.(\d{1,9})\s*+(?:#.*)?$")
BAIL_OUT = re.compile(r"Bail out!", re.IGNORECASE)
POINT = re.compile(r"(not )?ok(?=\s|$)(?! ++\t)\s*+(\d{1,9}(?=\s|$))?\s*+(?:-(?:\s++|$))?(.*)")
_DIRECTIVE = re.compile(r"(?<!\\)#\s*+(?:(skip|todo\b)|time=)", re.IGNORECASE)
_BATS_TIMING = re.compile(r" in \d{1,9}ms$")
_ESCAPED = re.compile(r"\\([\\#])")
_SUMMARY = re.compile(r"# (?:Subtest\b|(?:tests|suites|pass|fail|failed|skip|todo):? ++\d|Looks like you|time=)")
_SUBTEST = "# Subtest: "
_DEEPEST_INDENT = 100


@dataclass
class TapPoint:
    """One `ok` or `not ok` line, with its diagnostics and subtests."""

    span: range
    name: str
    ok: bool
    excused: bool
    """Marked SKIP or TODO."""
    comments_before: str = ""
    has_yaml: bool = False
    diagnostics: ClippedOutput = field(default_factory=ClippedOutput)
    children: list["TapPoint"] = field(default_factory=list)

    def add_diagnostic(self, at: int, text: str) -> None:
        self.diagnostics.add(text + "\n")
        self.span = range(self.span.start, at + 1)

    def value(self, key: str) -> str:
        """Find a value in the YAML block. Writers often emit invalid YAML, so no parser is asked."""
        found = re.search(rf"^([ ]*+){key}:[ ]*+(.*+)((?:\n\1[ ].*+|\n(?=\n))*+)", str(self.diagnostics), re.MULTILINE)
        if not found:
            return ""
        value = found[2].strip()
        if value[:1] in ("", "|", ">"):
            return dedent(found[3]).strip()
        return value[1:].removesuffix(value[0]) if value[0] in "'\"" else value


@dataclass
class TapStream:
    """The output of one run. A file or a log may hold several."""

    points: list[TapPoint] = field(default_factory=list)
    has_version: bool = False
    has_numbers: bool = False
    planned: int | None = None
    ran: int = 0
    """The number of top-level points, which is what a plan counts."""
    bail_out: tuple[int, str] | None = None
    """The line's index and text."""
    last_line: int = 0
    trailing: ClippedOutput = field(default_factory=ClippedOutput)
    """The lines after the last point that are not TAP."""


def parse_tap(lines: Iterable[str], *, in_log: bool = False) -> list[TapStream]:
    """Split lines into streams. `in_log`, a line that is not TAP ends a point: what follows may be another tool's."""
    parser = _Parser(in_log)
    for at, line in enumerate(lines):
        parser.add(at, line)
    parser.end_stream()
    return parser.streams


@dataclass
class _Level:
    indent: int
    points: list[TapPoint] = field(default_factory=list)
    opener: TapPoint | None = None
    """The parent, where it comes first and encloses its subtests in braces."""


class _Parser:
    def __init__(self, in_log: bool) -> None:
        self._in_log = in_log
        self.streams: list[TapStream] = []
        self._stream = TapStream()
        self._levels = [_Level(0)]
        self._open_subtests: dict[int, str] = {}
        """By indent, the names that `# Subtest:` announced and whose own point is still to come."""
        self._last: TapPoint | None = None
        self._opener: TapPoint | None = None
        self._yaml_indent: int | None = None
        self._comments = ClippedOutput()
        self._heading: str | None = None
        """Tape names a test in a comment, and each point is one of its assertions."""
        self._follows_version = False

    def add(self, at: int, line: str) -> None:
        text = line.strip()
        indent = min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
        if self._take_yaml(at, line, text, indent) or not text:
            return
        follows_version, self._follows_version = self._follows_version, False
        if found := POINT.match(text):
            self._take_point(at, found, indent)
        elif plan := PLAN.match(text):
            if not indent:
                self._take_plan(at, int(plan[1]))
        elif VERSION.match(line):
            self.end_stream()
            self._follows_version = self._stream.has_version = True
        elif BAIL_OUT.match(text):
            self._stream.bail_out, self._stream.last_line = self._stream.bail_out or (at, text), at
        elif text == "---" and self._last:
            self._yaml_indent, self._last.has_yaml = indent, True
        elif f"{text} ".startswith("# " if self._in_log else "#"):
            self._take_comment(at, text, indent, follows_version)
        elif text == "}":
            self._leave_levels_below(indent)
        elif indent and self._last:
            self._last.add_diagnostic(at, line)
        else:
            self._stream.trailing.add(line)
            self._last = None if self._in_log else self._last

    def end_stream(self) -> None:
        for level in self._levels[1:]:  # The output was cut off before their parents' points.
            parents = [name for indent, name in sorted(self._open_subtests.items()) if indent < level.indent]
            for point in level.points if not level.opener else ():
                point.name = " > ".join([*parents, point.name])
        stream, without_parent = self._stream, self._leave_levels_below(0)
        stream.points, stream.ran = [*self._levels[0].points, *without_parent], len(self._levels[0].points)
        if stream.points or stream.has_version or stream.bail_out or stream.planned is not None:
            self.streams.append(stream)
        self._stream, self._levels, self._open_subtests = TapStream(), [_Level(0)], {}
        self._last = self._heading = None

    def _take_yaml(self, at: int, line: str, text: str, indent: int) -> bool:
        """Take the line if it belongs to a YAML block, and say whether it did."""
        if self._yaml_indent is None or not self._last:
            return False
        if text == "..." and indent <= self._yaml_indent:
            self._yaml_indent, self._last = None, None
            return True
        if indent < max(self._yaml_indent, 1) and (POINT.match(text) or PLAN.match(text)):  # It was never closed.
            self._yaml_indent = None
            return False
        if not text.startswith("duration_ms:"):
            self._last.add_diagnostic(at, line)
        return True

    def _take_plan(self, at: int, count: int) -> None:
        if self._stream.planned is not None:
            self.end_stream()
        self._stream.planned, self._stream.last_line, self._last = count, at, None

    def _take_comment(self, at: int, text: str, indent: int, follows_version: bool) -> None:
        if text.startswith(_SUBTEST):
            self._open_subtests[indent] = text.removeprefix(_SUBTEST)
        if _SUMMARY.match(text):
            self._last = None
        elif follows_version or self._heading is not None:
            self._heading = text[1:].strip()
            self._comments.add(text[2:] + "\n")
        elif self._last:
            self._last.add_diagnostic(at, text[1:].removeprefix(" "))
        else:
            self._comments.add(text[1:].removeprefix(" ") + "\n")

    def _take_point(self, at: int, found: re.Match[str], indent: int) -> None:
        if not indent and found[2] == "1" and self._stream.planned == len(self._levels[0].points) > 0:
            self.end_stream()
        children = self._leave_levels_below(indent)
        if indent > self._levels[-1].indent:
            above = self._levels[-1].points
            self._levels.append(_Level(indent, opener=self._opener if above and above[-1] is self._opener else None))
        siblings = self._levels[-1].points
        description = _BATS_TIMING.sub("", found[3].removesuffix(" {"))
        directive = _DIRECTIVE.search(description)
        name = _ESCAPED.sub(r"\1", description[: directive.start() if directive else None]).strip()
        name = name or f"test {found[2] or len(siblings) + 1}"
        if found.string[found.end(2) : found.start(3)].strip() == "-" or not found[2]:
            self._heading = None  # Tape writes a number and no dash.
        if self._heading:
            name = f"{self._heading} > {name}"
        excused = bool(directive and directive[1])
        point = TapPoint(range(at, at + 1), name, not found[1], excused, children=children)
        point.comments_before = "" if point.ok else str(self._comments)
        siblings.append(point)
        self._last, self._opener = point, point if found[3].endswith(" {") else None
        self._open_subtests = {depth: name for depth, name in self._open_subtests.items() if depth < indent}
        self._comments.lines.clear()
        self._stream.trailing.lines.clear()
        self._stream.last_line = at
        self._stream.has_numbers |= bool(found[2])

    def _leave_levels_below(self, indent: int) -> list[TapPoint]:
        """Leave the deeper levels, and give the points that still wait for their parent."""
        waiting: list[TapPoint] = []
        while self._levels[-1].indent > indent:
            level = self._levels.pop()
            waiting = level.points + waiting
            if level.opener:
                level.opener.children, waiting = level.opener.children + waiting, []
        return waiting
