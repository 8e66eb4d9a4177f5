"""Parse TAP's lines into a tree of test points."""

import re
from dataclasses import dataclass, field
from textwrap import dedent

from triage.readers.reports.lines import Output

VERSION = re.compile(r"TAP version \d", re.IGNORECASE)
PLAN = re.compile(r"1\.\.(\d{1,9})\s*+(?:#.*)?$")
BAIL_OUT = re.compile(r"Bail out!", re.IGNORECASE)
POINT = re.compile(r"(not )?ok(?=\s|$)(?! ++\t)\s*+(\d{1,9}(?=\s|$))?\s*+(?:-(?:\s++|$))?(.*)")
_DIRECTIVE = re.compile(r"(?<!\\)#\s*+(?:(skip|todo\b)|time=)", re.IGNORECASE)
_BATS_TIMING = re.compile(r" in \d{1,9}ms$")
_ESCAPED = re.compile(r"\\([\\#])")
_SUMMARY = re.compile(r"# (?:Subtest\b|(?:tests|suites|pass|fail|failed|skip|todo):? ++\d|Looks like you|time=)")
_DEEPEST_INDENT = 100


@dataclass
class Point:
    name: str
    ok: bool
    excused: bool
    """Marked SKIP or TODO."""
    before: str = ""
    """The comments that came just before it."""
    has_yaml: bool = False
    said: Output = field(default_factory=Output)
    children: list["Point"] = field(default_factory=list)

    def value(self, key: str) -> str:
        """A value from the YAML block. Writers often emit invalid YAML, so no parser is asked."""
        found = re.search(rf"^([ ]*+){key}:[ ]*+(.*+)((?:\n\1[ ].*+|\n(?=\n))*+)", str(self.said), re.MULTILINE)
        if not found:
            return ""
        value = found[2].strip()
        if value[:1] in ("", "|", ">"):
            return dedent(found[3]).strip()
        return value[1:].removesuffix(value[0]) if value[0] in "'\"" else value


@dataclass
class _Level:
    indent: int
    points: list[Point] = field(default_factory=list)
    opener: Point | None = None
    """The parent, where it comes first and encloses its subtests in braces."""


class TapParser:
    def __init__(self) -> None:
        self.points: list[Point] = []
        self.troubles: list[str] = []
        self.lacks_plan = False
        self.trailing = Output()
        self._levels = [_Level(0)]
        self._planned: int | None = None
        self._last: Point | None = None
        self._opener: Point | None = None
        self._yaml_indent: int | None = None
        self._comments = Output()
        self._heading: str | None = None
        """Tape names a test in a comment, and each point is one of its assertions."""
        self._follows_version = False

    def add(self, line: str) -> None:
        text = line.strip()
        indent = min(len(line) - len(line.lstrip()), _DEEPEST_INDENT)
        if self._in_yaml(line, text, indent) or not text:
            return
        follows_version, self._follows_version = self._follows_version, False
        if found := POINT.match(text):
            self._point(found, indent)
        elif plan := PLAN.match(text):
            self._plan(int(plan[1]), indent)
        elif VERSION.match(line):
            self.finish()
            self._follows_version = True
        elif BAIL_OUT.match(text):
            self.troubles.append(text)
        elif text == "---" and self._last:
            self._yaml_indent, self._last.has_yaml = indent, True
        elif text.startswith("#"):
            self._comment(text, follows_version)
        elif text == "}":
            self._rise_to(indent)
        elif indent and self._last:
            self._last.said.add(line + "\n")
        else:
            self.trailing.add(line)

    def finish(self) -> None:
        """End one stream. A file may hold several."""
        orphans = self._rise_to(0)
        points = self._levels[0].points
        if self._planned is None:
            self.lacks_plan = self.lacks_plan or bool(points or orphans) or self._follows_version
        elif self._planned != len(points) and not self.troubles:
            self.troubles.append(f"The plan was for {self._planned} tests, but {len(points)} ran")
        self.points += [*points, *orphans]
        self._levels, self._planned, self._last, self._heading = [_Level(0)], None, None, None

    def _in_yaml(self, line: str, text: str, indent: int) -> bool:
        if self._yaml_indent is None or not self._last:
            return False
        if text == "..." and indent <= self._yaml_indent:
            self._yaml_indent, self._last = None, None
            return True
        if indent < max(self._yaml_indent, 1) and (POINT.match(text) or PLAN.match(text)):  # It was never closed.
            self._yaml_indent = None
            return False
        if not text.startswith("duration_ms:"):
            self._last.said.add(line + "\n")
        return True

    def _plan(self, count: int, indent: int) -> None:
        if indent:
            return
        if self._planned is not None:
            self.finish()
        self._planned, self._last = count, None

    def _comment(self, text: str, follows_version: bool) -> None:
        if _SUMMARY.match(text):
            self._last = None
        elif follows_version or self._heading is not None:
            self._heading = text[1:].strip()
            self._comments.add(text[2:] + "\n")
        else:
            (self._last.said if self._last else self._comments).add(text[1:].removeprefix(" ") + "\n")

    def _point(self, found: re.Match[str], indent: int) -> None:
        if not indent and found[2] == "1" and self._planned == len(self._levels[0].points) > 0:
            self.finish()
        children = self._rise_to(indent)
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
        point = Point(name, not found[1], bool(directive and directive[1]), children=children)
        point.before = "" if point.ok else str(self._comments)
        siblings.append(point)
        self._last, self._opener = point, point if found[3].endswith(" {") else None
        self._comments.lines.clear()
        self.trailing.lines.clear()

    def _rise_to(self, indent: int) -> list[Point]:
        """Leave deeper levels, and give the points that still wait for their parent."""
        waiting: list[Point] = []
        while self._levels[-1].indent > indent:
            level = self._levels.pop()
            waiting = level.points + waiting
            if level.opener:
                level.opener.children, waiting = level.opener.children + waiting, []
        return waiting
