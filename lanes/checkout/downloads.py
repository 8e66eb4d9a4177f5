"""Let a checkout reuse what the user has already downloaded or built, without writing there."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from gateways.files import is_real_path
from lanes.checkout.home import users_folder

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

    def add_go(self, home: Path, home_in_sandbox: Path, *, has_setup: bool) -> None:
        user_cache = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
        builds = Path(os.environ.get("GOCACHE") or Path(os.environ.get("XDG_CACHE_HOME") or user_cache) / "go-build")
        # A copied set-up brings its own, which the project's code may have filled with links.
        if is_real_path(home) and not os.path.lexists(home / "go-build"):
            _copy_newest(builds, home / "go-build")
        self.variables["GOCACHE"] = str(home_in_sandbox / "go-build")
        workspace = Path(os.environ.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go")
        modules = Path(os.environ.get("GOMODCACHE") or workspace / "pkg" / "mod")
        if modules.is_dir() and not has_setup:
            self.variables["GOMODCACHE"] = str(modules)
            self.visible.append(modules)

    def add_cargo(self, home: Path) -> None:
        self._lend(users_folder("CARGO_HOME", ".cargo"), home / ".cargo", "registry", "git")

    def add_maven(self, home: Path) -> None:
        self._lend(Path.home() / ".m2", home / ".m2", "repository", "wrapper")

    def add_gradle(self, home: Path) -> None:
        source = users_folder("GRADLE_USER_HOME", ".gradle")
        # One by one, since the wrapper writes a lock beside each of its downloads.
        self._lend(source, home / ".gradle", "wrapper/dists/*/*/*/", "wrapper/dists/*/*/*.ok")
        if (source / "caches" / "modules-2").is_dir():
            self.variables["GRADLE_RO_DEP_CACHE"] = str(source / "caches")
            self.visible.append(source / "caches" / "modules-2")

    def _lend(self, source: Path, target: Path, *patterns: str) -> None:
        for path in (path for pattern in patterns for path in source.glob(pattern)):
            link = target / path.relative_to(source)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(path)
            self.visible.append(path)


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
