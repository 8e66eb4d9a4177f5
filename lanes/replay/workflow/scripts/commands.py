"""Split a shell script into its commands, whichever of its branches they are in."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

_MAX_NESTING = 3
_MOST_WORDS_AFTER_EXEC = 20
_TOKEN = re.compile(
    r"""\#.* | && | \|& | [0-9&]?[<>]++&?[ \t]*+[^\s;&|()]*+ | [;&|()`]
    | (?: [^\s;&|()`<>'"\\]++ | \\.? | '[^']*+'? | "(?:\$\([^()]*+\)|[^"\\]|\\.?)*+"? )++""",
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"\w+\+?=")
# Words after which a command starts.
_PREFIXES = {"if", "then", "elif", "else", "while", "until", "do", "!", "{", "time", "exec", "eval", "env", "nohup"}
_PREFIXES |= {"sudo", "timeout", "xvfb-run", "xargs", "nice", "retry"}


@dataclass(frozen=True)
class Command:
    path: str
    """The program as it is written."""
    arguments: tuple[str, ...]
    as_root: bool = False

    @property
    def program(self) -> str:
        return posixpath.basename(self.path)

    @property
    def operands(self) -> list[str]:
        """The arguments that are not options."""
        return [word for word in self.arguments if not word.startswith(("-", "+"))]


@lru_cache(maxsize=512)
def commands_in(script: str, depth: int = 0) -> tuple[Command, ...]:
    """Each line is read alone, so that a stray quote in a here-document hides nothing after it."""
    lines = re.sub(r"\\\r?\n", " ", script).splitlines()
    return tuple(command for line in lines for words in _word_lists(line) for command in _commands(words, depth))


def leaves_process_running(script: str) -> bool:
    """Tell whether a script starts something with `&`, and neither waits for it nor ends it."""
    lines = [_TOKEN.findall(line) for line in script.splitlines() if "&" in line]
    starts = any("&" in tokens for tokens in lines)
    return starts and not any(command.program in ("wait", "kill", "trap") for command in commands_in(script))


def _word_lists(line: str) -> Iterator[list[str]]:
    words: list[str] = []
    for token in _TOKEN.findall(line):
        if token[0] in ";&|()`" and token[:2] != "&>":
            yield words
            words = []
        elif not re.match(r"#|[0-9&]?[<>]", token):
            words.append(token)
    yield words


def _commands(written: list[str], depth: int) -> Iterator[Command]:
    words = [re.sub(r"""["']""", "", word) for word in written]
    start = next((at for at, word in enumerate(words) if not _leads_to_command(word, is_first=not at)), len(words))
    if start < len(words):
        yield Command(words[start], tuple(words[start + 1 :]), "sudo" in words[:start])
    for at, word in enumerate(written if depth < _MAX_NESTING else ()):
        if word in ("-exec", "-execdir"):
            yield from _commands(written[at + 1 : at + _MOST_WORDS_AFTER_EXEC], _MAX_NESTING)
        if at and words[at - 1] in ("-c", "-lc", "-ec", "eval") and word[0] in "'\"":
            yield from commands_in(word[1:].removesuffix(word[0]), depth + 1)
        elif '"' in word and "$(" in word:
            yield from commands_in(word.partition("$(")[2].rpartition(")")[0] or word.partition("$(")[2], depth + 1)


def _leads_to_command(word: str, *, is_first: bool) -> bool:
    is_option = not is_first and (word.startswith("-") or word[:1].isdigit())
    return word in _PREFIXES or is_option or bool(_ASSIGNMENT.match(word))
