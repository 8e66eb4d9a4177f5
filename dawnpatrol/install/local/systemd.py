"""The heartbeat as a user's systemd timer."""

import re
import shlex

from dawnpatrol.install.heartbeat_setup import HeartbeatSetup
from dawnpatrol.install.local.clone import Clone
from dawnpatrol.install.rendering import render

_UNITS = ("service", "timer")
_UNIT_FOLDER = '"${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user"'


def setup(clone: Clone) -> HeartbeatSetup:
    values = {"name": clone.name, "launcher": _quoted(str(clone.launcher))}
    files = [clone.file(clone.folder / f"{clone.name}.{unit}", render(f"systemd.{unit}", **values)) for unit in _UNITS]
    steps = [
        f"Enable it: `{enable_command(clone)}`",
        "For ticks while you are logged out: `loginctl enable-linger`",
        f"Ticks are logged in {where_it_logs(clone)}. To disable it: `{disable_command(clone)}`",
    ]
    return HeartbeatSetup(files, steps, [])


def enable_command(clone: Clone) -> str:
    # Copies, since a link would dangle at login if the clone's disk is mounted later.
    units = shlex.join(str(clone.folder / f"{clone.name}.{unit}") for unit in _UNITS)
    return (
        f"mkdir -p {_UNIT_FOLDER} && cp {units} {_UNIT_FOLDER} && systemctl --user daemon-reload && "
        f"systemctl --user enable --now {clone.name}.timer"
    )


def disable_command(clone: Clone) -> str:
    return f"systemctl --user disable --now {clone.name}.timer"


def where_it_logs(clone: Clone) -> str:
    return f"`journalctl --user -u {clone.name}`"


def _quoted(text: str) -> str:
    """Quote for a unit file. systemd expands `%` and `$` even inside quotes."""
    return '"' + re.sub(r'([\\"])', r"\\\1", text).replace("%", "%%").replace("$", "$$") + '"'
