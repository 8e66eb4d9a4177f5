"""A rough lexer for every language: enough to tell code from strings and comments, and to match brackets."""

import re
from functools import lru_cache
from typing import NamedTuple

from lanes.verifier.inspection import layout

_QUOTED = r'"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*+"'
_SINGLE = r"'''(?:\\.|[^\\])*?'''|'(?:\\.|[^'\\\n])*+'"
_SLASH_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_JS_REGEX = r"(?:(?<=[(,=:!&|])|(?<=[(,=:!&|] )|(?<=return ))/(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])++/[a-z]*"
_REST = r"(?P<number>\d[\w]*(?:\.\d\w*)?)|(?P<word>[\w$]+)|(?P<mark>[=!]==?|=>|->|::|:=|&&|\|\||[<>+-]=|\S)"
_DIALECTS = {
    "hash": (r"#[^\n]*", rf"{_QUOTED}|{_SINGLE}"),
    "javascript": (_SLASH_COMMENT, rf"{_QUOTED}|{_SINGLE}|`(?:\\.|[^`\\])*+`|{_JS_REGEX}"),
    "rust": (_SLASH_COMMENT, r'r#+".*?"#+|"(?:\\.|[^"\\])*+"|' + r"'(?:\\[^']+|\\'|[^'\\])'"),
    "other": (_SLASH_COMMENT, rf"{_QUOTED}|{_SINGLE}|`[^`]*+`"),
}
_LEXERS = {
    dialect: re.compile(rf"(?P<comment>{comment})|(?P<string>{string})|{_REST}", re.S)
    for dialect, (comment, string) in _DIALECTS.items()
}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    line: int


class Lexed:
    """`code` is the text with comments blanked, and `bare` has strings' insides blanked too. Offsets stay the same."""

    def __init__(self, text: str, dialect: str) -> None:
        self.tokens: list[Token] = []
        self.comments: list[Token] = []
        self._closers: dict[int, int] = {}
        code, bare, opened = list(text), list(text), []
        line, position = 1, 0
        for match in _LEXERS[dialect].finditer(text):
            start, end = match.span()
            line, position = line + text.count("\n", position, start), start
            token = Token(match.lastgroup or "", match[0], start, line)
            (self.comments if token.kind == "comment" else self.tokens).append(token)
            if token.kind == "comment":
                code[start:end] = bare[start:end] = re.sub(r".", " ", token.text)
            elif token.kind == "string":
                bare[start + 1 : end - 1] = re.sub(r".", " ", token.text[1:-1])
            elif token.text in ("(", "[", "{"):
                opened.append(start)
            elif token.text in (")", "]", "}") and opened:
                self._closers[opened.pop()] = end
        self.code, self.bare = "".join(code), "".join(bare)

    def end_of(self, bracket: int) -> int:
        """The offset just past the bracket that closes this one."""
        return self._closers.get(bracket, len(self.code))

    def line_at(self, offset: int) -> int:
        return self.code.count("\n", 0, offset) + 1


@lru_cache(maxsize=64)
def lex(path: str, text: str) -> Lexed:
    suffix = layout.suffix(path)
    if suffix in layout.JAVASCRIPT:
        return Lexed(text, "javascript")
    return Lexed(text, "hash" if suffix in layout.HASH_COMMENTS else "rust" if suffix == ".rs" else "other")
