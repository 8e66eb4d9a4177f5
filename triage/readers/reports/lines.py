"""Line-by-line reports, and how to tell one from a job's log that only quotes it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from triage.readers.preprocessing.document import Document
from triage.readers.text import GAP

_LONGEST_LINE = 1 << 20
_MOST_PREAMBLE_LINES = 20
_FLAT_ITEM = re.compile(r"""[\s,\[\]\ufeff]*+(\{(?:[^{}"]++|"(?:[^"\\]++|\\.)*+")*+\})""")
_JOB_LOG = re.compile(
    r"##\[(?:group|error|section)\]|travis_(?:fold|time):|section_start:|^\[Pipeline\] |^\d{4}-\d\d-\d\dT[\d:.]++Z ",
    re.MULTILINE,
)


def is_job_log(text: str) -> bool:
    return bool(_JOB_LOG.search(text))


def is_preamble(text: str) -> bool:
    """Say whether this could be the little that a runner prints before its report."""
    return text.count("\n") <= _MOST_PREAMBLE_LINES and not is_job_log(text)


def lines_of(document: Document) -> Iterator[str]:
    pending = ""
    for chunk in document.text_chunks():
        *lines, pending = (pending + chunk).split("\n")
        for line in lines:
            yield from line.lstrip("\ufeff").rstrip("\r").split("\r")
        pending = pending[:_LONGEST_LINE]
    if pending:
        yield from pending.lstrip("\ufeff").rstrip("\r").split("\r")


def array_items(document: Document) -> Iterator[str]:
    """Give the text of each flat object in a JSON array, in any layout, then any remainder that is not one."""
    pending = ""
    for chunk in document.text_chunks():
        pending, at = pending + chunk, 0
        while item := _FLAT_ITEM.match(pending, at):
            yield item[1]
            at = item.end()
        pending = pending[at:]
        if len(pending) > _LONGEST_LINE:
            break
    if pending.strip() != "]":
        yield pending


def json_object(text: str) -> dict[str, Any] | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        value = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def string(value: object) -> str:
    """Give a JSON string, or "" for another value. Half a surrogate pair is replaced, as UTF-8 cannot hold it."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


class ClippedOutput:
    """The start and the end of what one test printed."""

    _KEPT_LINES = 200
    _KEPT_CHARS = 2_000

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, line: str) -> None:
        self.lines.append(line if len(line) <= self._KEPT_CHARS else line[: self._KEPT_CHARS] + "\n")
        if len(self.lines) > 3 * self._KEPT_LINES:
            self.lines[self._KEPT_LINES : -self._KEPT_LINES] = [f"{GAP}\n"]

    def __str__(self) -> str:
        return "".join(self.lines)
