"""Confine a program with bubblewrap."""

import os
import pwd
import shutil
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError

_ISOLATION = [
    "--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL", "--die-with-parent", "--new-session",
]  # fmt: skip
if os.getuid() == 0:
    # Without its capabilities root cannot nest a user namespace, which Codex's own sandbox needs.
    _ISOLATION += ["--uid", "1000", "--gid", "1000"]
_PRIVATE_VARIABLES = (
    "HOME",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "RUNNER_TEMP",
    "RUNNER_WORKSPACE",
    "GITHUB_WORKSPACE",
)
_ROOT, _TMP = Path("/"), Path("/tmp")
_MOST_LINKS = 40


@dataclass(frozen=True)
class SandboxMounts:
    """What a confined program sees, besides the read-only system. Where paths nest, the deeper one decides."""

    hidden: Sequence[Path] = ()
    """Folders or files, in addition to `private_folders`."""
    visible: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    sealed: Sequence[Path] = ()
    """Shown and read-only, even where they are private folders or lie in a writable one."""
    moved: Sequence[tuple[Path, Path]] = ()
    """Writable folders, each with the path under /tmp at which it is shown."""
    replaced: Mapping[Path, Path] = field(default_factory=dict)
    """Some of `writable`, each with the folder that is shown in its place."""
    network: bool = False


def private_folders() -> list[Path]:
    folders = ["/tmp", "/var/tmp", "/run", "/var/run", tempfile.gettempdir()]
    folders += [os.environ.get(name, "") for name in _PRIVATE_VARIABLES]
    with suppress(KeyError):
        folders.append(pwd.getpwuid(os.getuid()).pw_dir)
    return sorted({Path(folder).resolve() for folder in folders if folder.startswith("/")} - {_ROOT})


def why_unavailable() -> str | None:
    """Say why the sandbox cannot start and what to do about it, or return None if it works."""
    program = shutil.which("bwrap")
    if program:
        return _probe(program)
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux. Run lanes there, such as on GitHub Actions."
    return "bubblewrap is not installed. Install it, such as with `sudo apt-get install bubblewrap`."


@cache
def _probe(program: str) -> str | None:
    argv = confine(process.shell(":"), _ROOT, SandboxMounts())
    try:
        done = process.run(argv, cwd=_ROOT, env={}, deadline=Deadline(30), doing="trying bubblewrap", timeout=20)
    except DawnpatrolError as error:
        return str(error)
    if not done.code:
        return None
    return (
        f"bubblewrap ({program}) cannot start a sandbox: {done.error_text.rstrip('.') or 'it gave no reason'}. "
        "Allow user namespaces: on Ubuntu, `sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`; "
        "in a container, use a profile that permits them."
    )


def confine(argv: Sequence[str], cwd: Path, view: SandboxMounts) -> list[str]:
    """Build the bubblewrap command line. The environment is inherited, which keeps keys out of the process list."""
    program = shutil.which("bwrap")
    if not program:
        raise DawnpatrolError("Cannot confine the lane", why_unavailable() or "")
    system = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    network = [] if view.network else ["--unshare-net"]
    moved = [word for source, target in view.moved for word in ("--bind", str(source), str(target))]
    options = [*system, *_mounts(view), *moved, *_ISOLATION, *network, "--chdir", str(cwd)]
    return [str(Path(program).absolute()), *options, "--", *argv]


def _mounts(view: SandboxMounts) -> list[str]:
    wanted: dict[Path, str] = {}
    links: dict[Path, Path] = {}
    # The resolver's settings are often a link into /run.
    visible = [*view.visible, *([Path("/etc/resolv.conf")] if view.network else [])]
    hidden = [*private_folders(), *view.hidden]
    for kind, paths in {"visible": visible, "hidden": hidden, "writable": view.writable, "sealed": view.sealed}.items():
        for path in dict.fromkeys(paths):
            if os.path.exists(path):  # noqa: PTH110 - Path.exists raises where it may not look
                wanted[_follow(path.absolute(), {} if kind == "hidden" else links)] = kind
    mounted: dict[Path, str] = {_ROOT: "visible"}
    arguments: list[str] = []
    sealing: list[str] = []
    for path, kind in sorted((wanted | dict.fromkeys(links, "link")).items()):
        enclosing = next(mounted[folder] for folder in (path, *path.parents) if folder in mounted)
        if kind == "link":
            arguments += ["--symlink", str(links[path]), str(path)] if enclosing == "hidden" else []
        elif kind in ("writable", "sealed") or (kind == "visible" and enclosing == "hidden"):
            arguments += [
                "--bind" if kind == "writable" else "--ro-bind",
                str(view.replaced.get(path, path)),
                str(path),
            ]
            mounted[path] = kind
        elif kind == "hidden" and path.is_dir():
            arguments += ["--tmpfs", str(path)]
            sealing += [] if path == _TMP else ["--remount-ro", str(path)]
            mounted[path] = kind
        elif kind == "hidden" and enclosing != "hidden":
            arguments += ["--ro-bind", "/dev/null", str(path)]
    return arguments + sealing


def _follow(path: Path, links: dict[Path, Path]) -> Path:
    """Resolve a path, and add the links on the way to `links`, because a hidden folder would lose them."""
    real, remaining, followed = _ROOT, list(path.parts[1:]), 0
    while remaining:
        part = remaining.pop(0)
        step = real.parent if part == ".." else real / part
        if followed < _MOST_LINKS and step.is_symlink():
            followed += 1
            links[step] = step.readlink()
            real, remaining = _ROOT, [*(real / links[step]).parts[1:], *remaining]
        else:
            real = step
    return real


def is_within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
