"""Split source into tokens. Pygments tells code from strings and comments."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Literal, NamedTuple

from pygments.token import Comment, String, is_token_subtype

MOST_CHARACTERS = 1_000_000
# Some lexers take quadratic time on broken code. Ordinary code needs a small part of this allowance.
_SPARE_CPU_SECONDS, _CHARACTERS_PER_CPU_SECOND = 2, 50_000

_Region = Literal["code", "string", "comment"]
# Each lexer splits names and operators its own way, and the signs need one way for all languages.
_CODE = r"(?P<number>\d\w*(?:\.\d\w*)?)|(?P<word>[\w$]+)|(?P<mark>[=!]==?|=>|->|::|:=|&&|\|\||[<>+-]=|\S)"
_PIECES = {
    "code": re.compile(_CODE),
    "string": re.compile(r"(?P<string>.+)", re.S),
    "comment": re.compile(r"(?P<comment>\S.*)"),
}


class CodeToken(NamedTuple):
    kind: str
    text: str
    start: int
    line: int


class LexedFile:
    """A file's tokens, and two copies of its text that keep its offsets.

    `code` has the comments blanked, and `bare` the insides of strings too. Past a limit of size or time,
    `is_complete` is false and the rest of the text counts as code.
    """

    def __init__(self, path: str, text: str) -> None:
        self.tokens: list[CodeToken] = []
        self.comments: list[CodeToken] = []
        self._closers: dict[int, int] = {}
        regions = [(key, sum(size for _, size in run)) for key, run in groupby(_pieces(path, text), itemgetter(0))]
        self.is_complete = sum(size for _, size in regions) >= len(text)
        code, bare, opened = [], [], []
        line, position, start = 1, 0, 0
        for region, size in (*regions, ("code", len(text))):
            part = text[start : start + size]
            code.append(blanked(part) if region == "comment" else part)
            bare.append(part[0] + blanked(part[1:-1]) + part[-1] if region == "string" and part[1:] else code[-1])
            for match in _PIECES[region].finditer(text, start, start + size):
                line, position = line + text.count("\n", position, match.start()), match.start()
                token = CodeToken(match.lastgroup or "", match[0], position, line)
                (self.comments if region == "comment" else self.tokens).append(token)
                if region == "code" and token.text in ("(", "[", "{"):
                    opened.append(position)
                elif region == "code" and token.text in (")", "]", "}") and opened:
                    self._closers[opened.pop()] = match.end()
            start += size
        self.by_line = {line: list(run) for line, run in groupby(self.tokens, lambda token: token.line)}
        self.code, self.bare = "".join(code), "".join(bare)

    def between(self, start: int, end: int) -> list[CodeToken]:
        first, last = (bisect_left(self.tokens, offset, key=lambda token: token.start) for offset in (start, end))
        return self.tokens[first:last]

    def end_of(self, bracket: int) -> int:
        """Return the offset just past the bracket that closes this one."""
        return self._closers.get(bracket, len(self.code))

    def line_at(self, offset: int) -> int:
        return self.code.count("\n", 0, offset) + 1


lex = lru_cache(maxsize=64)(LexedFile)


def blanked(text: str) -> str:
    return re.sub(r".", " ", text)


def _pieces(path: str, text: str) -> Iterator[tuple[_Region, int]]:
    """Yield the kind and length of each piece that pygments finds, until a limit is passed."""
    from lanes.verifier.inspection.lexers import tokens_of  # slow to import, and reading a patch has no use for it

    if len(text) > MOST_CHARACTERS:
        return
    deadline = time.thread_time() + _SPARE_CPU_SECONDS + len(text) / _CHARACTERS_PER_CPU_SECOND
    for kind, value in tokens_of(path, f"{text}\n"):
        if time.thread_time() > deadline:
            return
        if kind in (Comment.Preproc, Comment.PreprocFile, String.Affix, String.Symbol):
            yield "code", len(value)
        elif is_token_subtype(kind, Comment) or (kind is String.Doc and not path.endswith((".py", ".pyi", ".pyx"))):
            yield "comment", len(value)
        elif value:
            yield "string" if is_token_subtype(kind, String) else "code", len(value)
