"""The script that cron and systemd start. It holds all that can change, so an upgrade needs no new entry."""

import os
import re
import shlex
import sys
from pathlib import Path

from dawnpatrol.install.generated import ExistingFile, GeneratedFile
from dawnpatrol.install.local.clone import UNWRITABLE, Clone
from dawnpatrol.install.rendering import render
from gateways.errors import UsageError

_COPIED_VARIABLES = ("LANG", "GITHUB_REPOSITORY", "GITHUB_API_URL", "GITHUB_SERVER_URL")
"""No secrets. Without the last three, a tick could keep its state elsewhere than this terminal does."""


def launcher_for(clone: Clone, kind: str) -> GeneratedFile:
    program = _this_program()
    for path in map(str, (clone.root, clone.folder, clone.env_file, program[0])):
        if UNWRITABLE.search(path):
            raise UsageError(f"{kind} cannot be given the path {path!r}", "Rename it to printable UTF-8.")
    copied = {name: os.environ.get(name, "") for name in _COPIED_VARIABLES}
    variables = {"PATH": _path(Path(program[0]).parent)} | {
        name: value for name, value in copied.items() if value and not re.search("://[^/]*@", value)
    }
    paths = {"root": clone.root, "env_file": clone.env_file, "last_tick": clone.last_tick, "log": clone.log}
    script = render(
        "launcher.sh",
        kind=kind,
        program=shlex.join(program),
        variables={name: shlex.quote(value) for name, value in variables.items()},
        **{name: shlex.quote(str(path)) for name, path in paths.items()},
    )
    return clone.file(clone.launcher, script)


def variables_in_launcher(clone: Clone) -> dict[str, str]:
    lines = re.findall(r"(?m)^export (\w+=.*)", ExistingFile.read(clone.root, clone.launcher).text or "")
    return {name: value for name, _, value in ("".join(shlex.split(line)).partition("=") for line in lines)}


def _this_program() -> list[str]:
    """Return the command that started us. A link is not followed: pipx's or uv's outlasts an upgrade."""
    started = Path(sys.argv[0]).absolute()
    is_ours = started.name == "dawnpatrol" and started.is_file() and os.access(started, os.X_OK)
    return [str(started)] if is_ours else [sys.executable, "-P", "-m", "dawnpatrol"]


def _path(own_folder: Path) -> str:
    """Return PATH with our own folder added, since a routine may call dawnpatrol."""
    folders = [*os.environ.get("PATH", os.defpath).split(os.pathsep), str(own_folder)]
    return os.pathsep.join(dict.fromkeys(f for f in folders if Path(f).is_absolute() and not UNWRITABLE.search(f)))
