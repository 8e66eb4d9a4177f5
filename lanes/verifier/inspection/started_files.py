"""Find the files that a command runs, as opposed to those that it checks."""

import posixpath
import re
from collections.abc import Iterator

_INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|node|tsx|ts-node|bun|deno|(?:ba|z|da)?sh|source|\.|ruby|perl|php|\$.*"
)
_LAUNCHERS = ("run", "exec", "env", "npx", "time", "xvfb-run", "then", "do", "if", "!")
_LOADING_OPTIONS = ("-p", "-r", "--require", "--import", "--loader", "-c", "--config", "--settings", "--file")
# With one of these, an interpreter checks the file that follows.
_CHECKING_OPTIONS = ("--check", "--test")
_CHECKERS = re.compile(r"mypy|pyright|pylint|flake8|ruff|black|isort|eslint|prettier|tsc")


def started_by(command: str) -> Iterator[str]:
    """Yield each path or module that is a program, an interpreter's script, or a plugin."""
    for part in re.split(r"[;&|\n()]", command.replace("\\\n", " ")):
        words = [word.strip("'\",") for word in re.split(r"\s+|(?<=[a-z])=", part.strip()) if word]
        expects_program = True
        for before, word in zip(["", *words], words, strict=False):
            name = word.rpartition("/")[2]
            if word.startswith("-") or re.match(r"\w+=", word):
                expects_program = expects_program and word not in _CHECKING_OPTIONS
            elif _CHECKERS.fullmatch(name):
                break
            elif word in _LAUNCHERS or _INTERPRETER.fullmatch(name):
                expects_program = True
            elif expects_program or before in _LOADING_OPTIONS:
                yield posixpath.normpath(word.lstrip("@"))
                expects_program = expects_program and before.startswith("-") and before != "-m"
