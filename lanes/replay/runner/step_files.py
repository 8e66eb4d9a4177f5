"""Read the files through which a step sets variables, PATH and outputs."""

import re
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from lanes.replay.steps import Effects

NAMES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_MOST_BYTES = 1 << 20
_SET_OUTPUT = re.compile(r"\s*::set-output name=([^:]+)::([^\r\n\0]*)")


def read_effects(folder: Path, *, failed: bool) -> Effects:
    env, path, outputs = (_text(folder / name) for name in NAMES[:3])
    # The runner refuses this one variable.
    variables = {name: value for name, value in named_values(env).items() if name != "NODE_OPTIONS"}
    return Effects(failed, variables, tuple(filter(None, reversed(path.split("\n")))), named_values(outputs))


def printed_outputs(log: IO[bytes]) -> dict[str, str]:
    """Read the outputs that a step set in the older way, by printing `::set-output`."""
    log.seek(0)
    found = (_SET_OUTPUT.match(line.decode(errors="replace")) for line in iter(partial(log.readline, _MOST_BYTES), b""))
    return {match[1]: unquote(match[2]) for match in found if match}


def named_values(text: str) -> dict[str, str]:
    """Parse `name=value` lines, and `name<<END` blocks."""
    values: dict[str, str] = {}
    lines = iter(text.split("\n"))
    for line in lines:
        name, is_block, end = line.partition("<<")
        if is_block and "=" not in name:
            values[name] = "\n".join(takewhile(end.__ne__, lines))
        elif "=" in line:
            name, _, values[name] = line.partition("=")
    return {name: value for name, value in values.items() if name}


def _text(path: Path) -> str:
    # The step could have put a link here, and we are not confined.
    if path.is_symlink() or not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(_MOST_BYTES).replace("\0", "")
