"""Let a checkout reuse what the user has already downloaded or built, without writing there."""

import os
import re
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lanes.checkout.variables import has_login

_MOST_BUILD_CACHE_BYTES = 300 << 20
_WRITTEN_BY_TOOLS = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


@dataclass
class ReusedFiles:
    variables: dict[str, str] = field(default_factory=dict)
    visible: list[Path] = field(default_factory=list)


def reuse_node_modules(source: Path, target: Path, *, confined: bool) -> ReusedFiles:
    """Link the packages if the sandbox makes them read-only, and otherwise copy them."""
    source = source.resolve()
    if confined:
        _link_packages(source, target)
        return ReusedFiles(visible=[source, *(entry for entry in source.iterdir() if _is_linked_package(entry))])
    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)
    return ReusedFiles()


def _is_linked_package(entry: Path) -> bool:
    return entry.is_symlink() and "node_modules" in entry.resolve().parts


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


def reuse_go(home: Path, *, has_setup: bool) -> ReusedFiles:
    user_cache = Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache")
    builds = Path(os.environ.get("GOCACHE") or Path(os.environ.get("XDG_CACHE_HOME") or user_cache) / "go-build")
    _copy_newest(builds, home / "go-build")
    workspace = Path(os.environ.get("GOPATH", "").partition(os.pathsep)[0] or Path.home() / "go")
    modules = Path(os.environ.get("GOMODCACHE") or workspace / "pkg" / "mod")
    reused = ReusedFiles({"GOCACHE": str(home / "go-build")})
    if modules.is_dir() and not has_setup:
        reused.variables["GOMODCACHE"] = str(modules)
        reused.visible.append(modules)
    return reused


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


def reuse_cargo(home: Path, *, has_setup: bool) -> ReusedFiles:
    source, target = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo"), home / ".cargo"
    target.mkdir()
    with suppress(OSError):
        # It says which mirror the downloaded crates are filed under.
        lines = (source / "config.toml").read_text(errors="replace").splitlines(keepends=True)
        kept = [line for line in lines if not re.search(r"(?i)token|secret|passw", line) and not has_login(line)]
        (target / "config.toml").write_text("".join(kept))
    reused = ReusedFiles({"CARGO_HOME": str(target)})
    for part in () if has_setup else ("registry", "git"):
        if (source / part).is_dir():
            (target / part).symlink_to(source / part)
            reused.visible.append(source / part)
    return reused
