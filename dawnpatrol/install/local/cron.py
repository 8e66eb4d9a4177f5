"""The heartbeat in a user's crontab."""

import shlex

from dawnpatrol.install.heartbeat_setup import HeartbeatSetup
from dawnpatrol.install.local.clone import Clone
from dawnpatrol.install.rendering import render
from gateways.errors import UsageError

_LONGEST_LINE = 990
"""Vixie cron and its forks take a command of under 1,000 bytes."""


def setup(clone: Clone) -> HeartbeatSetup:
    line = f"* * * * * /bin/sh {_quoted(str(clone.launcher))} tick # {clone.name}"
    if len(line.encode()) > _LONGEST_LINE:
        raise UsageError("This clone's path is too long for a crontab line", "Move it, or use --heartbeat systemd.")
    fragment = clone.folder / "crontab"
    script = render("crontab.sh", fragment=shlex.quote(str(fragment)), mark=shlex.quote(f"# {clone.name}"))
    files = [clone.file(fragment, f"{line}\n"), clone.file(clone.folder / "install-crontab.sh", script)]
    steps = [f"Enable it. This adds one line to your crontab, and keeps the others: `{enable_command(clone)}`"]
    return HeartbeatSetup(
        files, [*steps, f"Ticks are logged in {clone.log}. To disable it: `{disable_command(clone)}`"], []
    )


def enable_command(clone: Clone) -> str:
    return shlex.join(["sh", str(clone.folder / "install-crontab.sh"), "enable"])


def disable_command(clone: Clone) -> str:
    return shlex.join(["sh", str(clone.folder / "install-crontab.sh"), "disable"])


def where_it_logs(clone: Clone) -> str:
    return str(clone.log)


def _quoted(text: str) -> str:
    """Quote for a crontab: a bare `%` ends a command, and crons differ on two backslashes, so quotes part them."""
    return shlex.quote(text).replace("\\", "\\''").replace("%", "\\%")
