"""Prompts that are kept in files: loop.md and skills."""

import logging
import re
from pathlib import Path

from gateways.errors import UsageError
from gateways.files import read_text

log = logging.getLogger(__name__)

MOST_LOOP_BYTES = 25_000
_LOOP_FILES = (".claude/loop.md", ".github/loop.md", "loop.md")
_SKILL_FILES = (".claude/skills/{}/SKILL.md", ".claude/commands/{}.md")
_MOST_FILE_BYTES = 8 << 20
_ARGUMENTS = re.compile(r"\$ARGUMENTS(?![\w\[])")


def find_loop_file(root: Path) -> str | None:
    return next((name for name in _LOOP_FILES if (root / name).is_file()), None)


def find_skill(root: Path, name: str) -> str | None:
    paths = [file.format(name) for file in _SKILL_FILES] if re.fullmatch(r"\w[\w.-]{0,63}", name) else []
    return next((path for path in paths if (root / path).is_file()), None)


def loop_prompt(root: Path) -> str:
    if (name := find_loop_file(root)) is None:
        raise UsageError("loop.md is gone", f"Put it back, as one of: {', '.join(_LOOP_FILES)}.")
    content = _body_of(root, name).encode(errors="replace")
    if len(content) > MOST_LOOP_BYTES:
        log.warning(
            "%s has %s bytes, and only the first %s are used", name, f"{len(content):,}", f"{MOST_LOOP_BYTES:,}"
        )
    return content[:MOST_LOOP_BYTES].decode(errors="ignore")


def skill_prompt(root: Path, call: str) -> str:
    """Build the prompt for `call`, which is `/NAME` and any arguments."""
    name, arguments = [*call.removeprefix("/").split(maxsplit=1), "", ""][:2]
    if (path := find_skill(root, name)) is None:
        paths = " or ".join(pattern.format(name) for pattern in _SKILL_FILES)
        raise UsageError(f"There is no skill `/{name}`", f"Write it as {paths}.")
    body, uses = _ARGUMENTS.subn(lambda _: arguments, _body_of(root, path))
    rest = f"\n\nArguments: {arguments}" if arguments and not uses else ""
    return f"Carry out this skill, which is the file {path}.\n\n{body}{rest}"


def _body_of(root: Path, name: str) -> str:
    from routines.runner.agent.brief import FRONT_MATTER  # slow to import, and a command has no use for it

    if body := FRONT_MATTER.sub("", read_text(root / name, "prompt", _MOST_FILE_BYTES)).strip():
        return body
    raise UsageError(f"{name} is empty", "Write the prompt in it, or remove it.")
