"""Lex a file with the pygments lexer for its language."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pygments.lexer import include, inherit
from pygments.lexers import get_lexer_by_name
from pygments.lexers.javascript import JavascriptLexer
from pygments.token import Punctuation, String, Text

from lanes.verifier.inspection import file_roles

_OPENERS = {"go": '"', "groovy": "/"}


class _JavascriptLexer(JavascriptLexer):
    """Reads TypeScript and JSX too. Without these rules, pygments would take code for part of a string."""

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"""(['"])(?!(?:\\.|(?!\1)[^\\\n])*+\1)""", Text),  # The apostrophe in <p>Don't</p>.
            (r"</(?=[\w.]*>)", Punctuation),
            inherit,
        ],
        "interp-inside": [(r"\{", Punctuation, "braces"), inherit],
        "braces": [(r"\{", Punctuation, "#push"), (r"\}", Punctuation, "#pop"), include("root")],
    }


def tokens_of(path: str, text: str) -> Iterator[tuple[Any, str]]:
    """Yield each token's kind and text.

    A lexer can take a division, or the end of a C++ raw string, for the start of a literal, which would hide code.
    So where a one-line literal spans lines, its first character counts as code, and lexing starts again after it.
    """
    language = file_roles.LANGUAGES.get(file_roles.suffix(path), "text")
    lexer = _JavascriptLexer() if language == "javascript" else get_lexer_by_name(language)
    while text:
        rest, text = text, ""
        for at, kind, value in lexer.get_tokens_unprocessed(rest):
            if "\n" in value and (kind is String.Regex or (kind is String and value[0] == _OPENERS.get(language))):
                yield Text, value[0]
                text = rest[at + 1 :]
                break
            yield kind, value
