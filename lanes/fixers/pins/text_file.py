"""A dependency file's text, and edits that leave every other byte as it was."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gateways.files import encoding_of

_BOM = "\ufeff"


class Edit(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class TextFile:
    text: str
    """With its own line endings, and without its byte-order mark."""
    encoding: str
    mark: str

    @classmethod
    def of(cls, content: bytes) -> "TextFile":
        """Raise UnicodeError if it is no text."""
        encoding = encoding_of(content).removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            encoding += "-le" if content.startswith(codecs.BOM_LE) else "-be"
        text = content.decode(encoding, "surrogateescape")
        return cls(text.removeprefix(_BOM), encoding, _BOM if text.startswith(_BOM) else "")

    def content_with(self, text: str) -> bytes:
        return f"{self.mark}{text}".encode(self.encoding, "surrogateescape")


def edited(text: str, edits: Iterable[Edit]) -> str:
    for edit in sorted(edits, key=lambda each: each.start)[::-1]:
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def newline_of(text: str) -> str:
    found = re.search(r"\r?\n", text)
    return found[0] if found else "\n"


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    found = re.compile(r"\r?\n").search(text, at)
    return found.start() if found else len(text)


def indent_at(text: str, at: int) -> str:
    line = text[line_start(text, at) : line_end(text, at)]
    return line[: len(line) - len(line.lstrip(" \t"))]


def line_after(text: str, at: int, line: str) -> Edit:
    """Add a line below the one that holds this position."""
    end = line_end(text, at)
    return Edit(end, end, newline_of(text) + line)


def item_after(text: str, start: int, end: int, item: str) -> list[Edit]:
    """Add an item to a list in TOML or Python, after the one at this span, and laid out as that is."""
    rest = re.fullmatch(r"\s*(,?)\s*(?:#.*)?", text[end : line_end(text, end)])
    if text[line_start(text, start) : start].strip() or not rest:
        return [Edit(end, end, f", {item}")]
    below = line_after(text, end, f"{indent_at(text, start)}{item}{rest[1]}")
    return [below] if rest[1] else [Edit(end, end, ","), below]
