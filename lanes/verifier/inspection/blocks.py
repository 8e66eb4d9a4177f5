"""Find the tests and functions in a file from its tokens, where there is no syntax tree."""

import re
from typing import NamedTuple

from lanes.verifier.inspection.tokens import LexedFile

_CALLED = re.compile(
    r"(?<![\w.$])(?:[xf]?(?P<group>describe|suite|context)|[xf]?it|x?test|TEST(?:_[A-Z]+)?)(?:\.\w+)*\s*\("
    r"|\b\w{1,3}\.(?:test|Run)\((?=\s*['\"`] *(?:\{.{0,200}\} *)?['\"`],)"
)
_DECLARED = re.compile(
    r"(?:^[ \t]*+(?>(?:@\w[^\n]*+|#\[[^\n]*\]|\[\w[^\n]*\])\s*\n)){0,40}^[ \t]*+(?:(?:@\w+|#\[\w+\]) +)*"
    r"(?:(?:pub|export|async|public|private|protected|internal|static|final|override) +)*"
    r"(?:(?:func|fn|fun|function|void|Task) +(?:\([^()\n]*\) *)?(?P<name>\w+)[^{;\n]*(?:\n[^{};\n]*){0,8}?\{)",
    re.M,
)
_INDENTED = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?:async )?def (?P<name>\w+)|(?:it|test|specify) +(?P<title>['\"].*['\"]).* do\b).*"
    r"(?:\n(?:(?P=indent)[ \t].*|(?=\n)))*(?:\n(?P=indent)end\b)?",
    re.M,
)
_TITLE = re.compile(r"""\s*(?:(['"`])(.*?)\1|(\w+, *\w+))""")


class CodeBlock(NamedTuple):
    name: str
    start: int
    end: int
    is_group: bool = False


def blocks(lexed: LexedFile) -> list[CodeBlock]:
    found = []
    for match in _CALLED.finditer(lexed.bare):
        bracket = match.end() - 1
        if lexed.bare.startswith("(", lexed.end_of(bracket)):  # it.each(rows)(title, ...)
            bracket = lexed.end_of(bracket)
        if title := _TITLE.match(lexed.code, bracket + 1):
            end = lexed.end_of(bracket)
            if body := re.compile(r"\s*\{").match(lexed.bare, end):
                end = lexed.end_of(body.end() - 1)
            found.append(CodeBlock(title[2] or title[3] or "", match.start(), end, bool(match["group"])))
    found += [CodeBlock(m["name"], m.start(), lexed.end_of(m.end() - 1)) for m in _DECLARED.finditer(lexed.bare)]
    found += [CodeBlock(m["name"] or m["title"][1:-1], m.start(), m.end()) for m in _INDENTED.finditer(lexed.code)]
    return sorted(found, key=lambda block: block.start)


def rust_test_modules(lexed: LexedFile) -> list[range]:
    """Return the offsets of `#[cfg(test)] mod … { }`, and of `#[test]` functions outside one."""
    heads = re.finditer(
        r"#\[cfg\(test\)\]\s*+(?:#\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\]\s*+){0,40}+(?:pub )?mod \w+\s*[{;]"
        r"|#\[(?:\w+::)?test\][^{]*+\{",
        lexed.bare,
    )
    return [range(m.start(), lexed.end_of(m.end() - 1) if m[0].endswith("{") else m.end()) for m in heads]
