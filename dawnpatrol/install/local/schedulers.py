"""Start the launcher every minute, from a user's crontab or systemd timer."""

import re
import shlex
from dataclasses import dataclass

from dawnpatrol.install.generated import GeneratedFile
from dawnpatrol.install.local.clone import Clone
from dawnpatrol.install.rendering import render
from gateways.errors import UsageError

_LONGEST_CRONTAB_LINE = 990
"""Vixie cron and its forks take a command of under 1,000 bytes."""
_CRONTAB_SCRIPT = "install-crontab.sh"
_UNITS = ("service", "timer")
_UNIT_FOLDER = '"${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user"'


@dataclass(frozen=True)
class SchedulerCommands:
    enable: str
    disable: str
    log: str
    """A file, or a command in backticks."""


def commands_for(kind: str, clone: Clone) -> SchedulerCommands:
    if kind == "cron":
        script = shlex.quote(str(clone.folder / _CRONTAB_SCRIPT))
        return SchedulerCommands(f"sh {script} enable", f"sh {script} disable", str(clone.log))
    # Copies, since a link would dangle at login if the clone's disk is mounted later.
    units = shlex.join(str(clone.folder / f"{clone.name}.{unit}") for unit in _UNITS)
    return SchedulerCommands(
        enable=f"mkdir -p {_UNIT_FOLDER} && cp {units} {_UNIT_FOLDER} && systemctl --user daemon-reload && "
        f"systemctl --user enable --now {clone.name}.timer",
        disable=f"systemctl --user disable --now {clone.name}.timer",
        log=f"`journalctl --user -u {clone.name}`",
    )


def files_and_steps(kind: str, clone: Clone) -> tuple[list[GeneratedFile], list[str]]:
    commands = commands_for(kind, clone)
    last = f"Ticks are logged in {commands.log}. To disable it: `{commands.disable}`"
    if kind == "cron":
        enable = f"Enable it. This adds one line to your crontab, and keeps the others: `{commands.enable}`"
        return _cron_files(clone), [enable, last]
    linger = "For ticks while you are logged out: `loginctl enable-linger`"
    return _systemd_files(clone), [f"Enable it: `{commands.enable}`", linger, last]


def _cron_files(clone: Clone) -> list[GeneratedFile]:
    # A bare `%` ends a command. Crons differ on two backslashes in a row, so empty quotes separate them.
    launcher = shlex.quote(str(clone.launcher)).replace("\\", "\\''").replace("%", "\\%")
    line = f"* * * * * /bin/sh {launcher} tick # {clone.name}"
    if len(line.encode()) > _LONGEST_CRONTAB_LINE:
        raise UsageError("This clone's path is too long for a crontab line", "Move it, or use --heartbeat systemd.")
    fragment = clone.folder / "crontab"
    script = render("crontab.sh", fragment=shlex.quote(str(fragment)), mark=shlex.quote(f"# {clone.name}"))
    return [clone.file(fragment, f"{line}\n"), clone.file(clone.folder / _CRONTAB_SCRIPT, script)]


def _systemd_files(clone: Clone) -> list[GeneratedFile]:
    # systemd expands `%` and `$` even inside quotes.
    launcher = re.sub(r'([\\"])', r"\\\1", str(clone.launcher)).replace("%", "%%").replace("$", "$$")
    values = {"name": clone.name, "launcher": f'"{launcher}"'}
    return [clone.file(clone.folder / f"{clone.name}.{unit}", render(f"systemd.{unit}", **values)) for unit in _UNITS]
