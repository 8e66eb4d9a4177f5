"""Let a checkout reuse what the user has already downloaded or built, without writing there."""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from lanes.checkout.variables import has_login

_MOST_BUILD_CACHE_BYTES = 300 << 20
_WRITTEN_BY_TOOLS = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


class ReusedDownloads:
    """What has been reused so far: the variables that point at it, and the paths that the sandbox must show."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self.visible: list[Path] = []

    def add_node_modules(self, source: Path, target: Path, *, confined: bool) -> None:
        """Link the packages if the sandbox makes them read-only, and otherwise copy them."""
        if confined:
            _link_packages(source, target)
            links = filter(Path.is_symlink, source.iterdir())
            self.visible += [source, *(link for link in links if "node_modules" in link.resolve().parts)]
        else:
            shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)

    def add_go(self, home: Path, *, has_setup: bool) -> None:
        user_cache = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
        builds = Path(os.environ.get("GOCACHE") or Path(os.environ.get("XDG_CACHE_HOME") or user_cache) / "go-build")
        _copy_newest(builds, home / "go-build")
        self.variables["GOCACHE"] = str(home / "go-build")
        workspace = Path(os.environ.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go")
        modules = Path(os.environ.get("GOMODCACHE") or workspace / "pkg" / "mod")
        if modules.is_dir() and not has_setup:
            self.variables["GOMODCACHE"] = str(modules)
            self.visible.append(modules)

    def add_cargo(self, home: Path, *, has_setup: bool) -> None:
        source, target = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo"), home / ".cargo"
        target.mkdir()
        with suppress(OSError):
            # It says which mirror the downloaded crates are filed under.
            lines = (source / "config.toml").read_text(errors="replace").splitlines(keepends=True)
            kept = [line for line in lines if not re.search(r"(?i)token|secret|passw", line) and not has_login(line)]
            (target / "config.toml").write_text("".join(kept))
        self.variables["CARGO_HOME"] = str(target)
        for part in () if has_setup else ("registry", "git"):
            if (source / part).is_dir():
                (target / part).symlink_to(source / part)
                self.visible.append(source / part)


def _link_packages(source: Path, target: Path) -> None:
    target.mkdir()
    for entry in source.iterdir():
        if entry.is_symlink():
            # A workspace's link is relative, and so comes to mean the checkout's own package.
            (target / entry.name).symlink_to(entry.readlink())
        elif entry.is_dir() and (entry.name.startswith("@") or entry.name == ".bin"):
            _link_packages(entry, target / entry.name)
        elif entry.name not in _WRITTEN_BY_TOOLS:
            (target / entry.name).symlink_to(entry)


def _copy_newest(source: Path, target: Path) -> None:
    """Copy the newest entries. Sharing would let one checkout plant code in the next, and an empty cache is slow."""
    with suppress(OSError):
        entries = [(path.stat(), path) for path in source.glob("??/*") if path.is_file()]
        bytes_left = _MOST_BUILD_CACHE_BYTES
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            if (bytes_left := bytes_left - status.st_size) < 0:
                return
            (target / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target / path.parent.name / path.name)
