"""Learn which of a checkout's files a command read, from their access times."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gateways.files import is_real_path


class FileReads:
    """Folders count as read when they were listed. Where access times are not kept, everything counts as read."""

    def __init__(self, root: Path, probe: Path) -> None:
        self._root = root.resolve()
        self._files: set[str] = set()
        self._watched: set[str] = set()
        self._written: set[str] = set()
        self._change_times: dict[str, tuple[int | None, int | None]] = {}
        probe.write_bytes(b".")
        _clear(probe)
        probe.read_bytes()
        self._is_kept = probe.stat().st_atime_ns != 0

    def watch(self, files: Iterable[str]) -> None:
        names = self._files = set(files)
        self._watched = names | {str(folder) for name in names for folder in PurePosixPath(name).parents}
        self._written = set()
        self._mark_unread(self._watched)

    def _mark_unread(self, names: Collection[str]) -> None:
        # A step may have put a link in a folder's place, and we are not confined.
        folders = {folder for folder in {(self._root / name).parent for name in names} if is_real_path(folder)}
        for name in (name for name in names if (self._root / name).parent in folders):
            with suppress(OSError):
                before = self.change_time(name)
                _clear(self._root / name)
                self._change_times[name] = self._real_change_time(name), before

    def newly_read(self) -> frozenset[str]:
        """Return what was read since `watch`, or since the last call."""
        read = frozenset(name for name in self._watched if not self._is_kept or self._was_read(name))
        # A hard link is a copy that reads nothing, but it moves the change time.
        read |= {name for name in self._files if self._has_changed(name)}
        self._written = self.written()
        self._mark_unread(read)
        return read

    def written(self) -> set[str]:
        """Return what was written since `watch`."""
        return self._written | set(filter(self._has_changed, self._change_times))

    def _has_changed(self, name: str) -> bool:
        return name in self._change_times and self._real_change_time(name) != self._change_times[name][0]

    def _real_change_time(self, name: str) -> int | None:
        try:
            return (self._root / name).lstat().st_ctime_ns
        except OSError:
            return None

    def change_time(self, name: str) -> int | None:
        """Return a file's change time as it would be without `watch`, which moves it."""
        now = self._real_change_time(name)
        after, before = self._change_times.get(name, (now, now))
        return before if now == after else now

    def _was_read(self, name: str) -> bool:
        try:
            return (self._root / name).lstat().st_atime_ns != 0
        except OSError:
            return True


def _clear(path: Path) -> None:
    os.utime(path, ns=(0, path.lstat().st_mtime_ns), follow_symlinks=False)
