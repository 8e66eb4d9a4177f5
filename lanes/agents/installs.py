"""Find the files that an agent's program or command needs, which a sandbox must show."""

import os
import re
import shlex
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

PACKAGES = {"claude": "@anthropic-ai/claude-code@2.1.358", "codex": "@openai/codex@0.177.3"}
_SCRIPT_SUFFIXES = {".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}


def find_program(name: str) -> Path | None:
    found = shutil.which(name)
    # The real file: a sandbox may hide the folders that hold the links to it.
    return Path(found).resolve() if found else None


def install_remedy(name: str) -> str:
    return f"Install it with `npm install --global {PACKAGES[name]}`."


def not_installed(name: str) -> str:
    return f"`{name}` is not on PATH. {install_remedy(name)}"


def install_of(program: Path) -> Path:
    """Return what a program needs: its `node_modules`, which holds its native binary, or else just the file."""
    modules = [folder for folder in program.parents if folder.name == "node_modules"]
    return modules[-1] if modules else program


def files_named_by(words: Iterable[str], env: Mapping[str, str]) -> list[Path]:
    """List the files named by absolute path. A script brings its folder, for what it imports."""
    paths: list[Path] = []
    for word in words:
        expanded = re.sub(r"\$\{(\w+)\}|\$(\w+)", lambda found: env.get(found[1] or found[2], found[0]), word)
        for name in (expanded, expanded.partition("=")[2]):
            if name.startswith("/") and os.path.isfile(name):  # noqa: PTH113 (Path raises on an overlong word)
                real = Path(name).resolve()
                paths += [Path(name), install_of(real)]
                paths += [real.parent] if _is_script(real) and not _contains_home(real.parent) else []
    return list(dict.fromkeys(paths))


def words_of(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:  # A here-document may hold an unpaired quote.
        return command.split()


def _is_script(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return path.suffix in _SCRIPT_SUFFIXES or file.read(2) == b"#!"
    except OSError:
        return False


def _contains_home(folder: Path) -> bool:
    """Tell whether showing this folder would show the user's credentials too."""
    return Path.home().resolve().is_relative_to(folder)
