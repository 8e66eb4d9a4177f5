"""Choose the pygments lexer for a file."""

from typing import Any, ClassVar

from pygments.lexer import Lexer, include, inherit
from pygments.lexers import get_lexer_by_name
from pygments.lexers.javascript import JavascriptLexer
from pygments.token import Punctuation, Text

from lanes.verifier.inspection import file_roles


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


def lexer_for(path: str) -> Lexer:
    language = file_roles.LANGUAGES.get(file_roles.suffix(path), "text")
    return _JavascriptLexer() if language == "javascript" else get_lexer_by_name(language)
