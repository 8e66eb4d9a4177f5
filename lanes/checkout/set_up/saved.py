"""Keep a copy of each finished set-up, from which other checkouts start."""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Self

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.files import is_real_path
from lanes.checkout.removal import remove, temporary_folder
from lanes.checkout.set_up.record import Details, Files, SetUpRecord, dependencies_of, tracks_any
from state.markup import one_line

log = logging.getLogger(__name__)

_MOST_KEPT = 3
_BUILD_CACHE = "home/.cache/go-build"


class _CopyError(DawnpatrolError):
    """The disk is full, or a file cannot be read."""


@dataclass(frozen=True)
class SavedSetUp(Generic[Details]):
    record: SetUpRecord[Details]
    folder: Path
    made: Sequence[str]
    """What set-up added to the checkout."""
    is_patched: bool

    def restore(self, outside: Path, checkout: Path, deadline: Deadline) -> None:
        remove(outside)
        _copy(self.folder, [outside.name], outside.parent, deadline)
        _copy(self.folder / "made", [name for name in self.made if _is_inside(checkout, name)], checkout, deadline)


class SavedSetUps(Generic[Details]):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._saved: list[SavedSetUp[Details]] = []

    @classmethod
    @contextmanager
    def open(cls) -> Iterator[Self]:
        with temporary_folder() as folder:
            yield cls(folder)

    def find(self, files: Files) -> SavedSetUp[Details] | None:
        """Find a set-up with the same dependencies. One that ran a patch's code serves only that patch."""
        wanted = dependencies_of(files)
        usable = (each for each in self._saved if not each.is_patched or each.record.files == files)
        same = (each for each in usable if dependencies_of(each.record.files) == wanted)
        return next((each for each in same if not tracks_any(files, each.made)), None)

    def save(
        self,
        record: SetUpRecord[Details],
        outside: Path,
        checkout: Path,
        made: Sequence[str],
        is_patched: bool,
        deadline: Deadline,
    ) -> None:
        made = [name for name in made if _is_inside(checkout, name) and os.path.lexists(checkout / name)]
        saved = SavedSetUp(record, Path(tempfile.mkdtemp(dir=self._folder)), made, is_patched)
        (saved.folder / "made").mkdir()
        try:
            _copy(outside.parent, [outside.name], saved.folder, deadline)
            _copy(checkout, made, saved.folder / "made", deadline)
        except _CopyError as error:
            log.info("Each checkout will be set up anew. %s", one_line(str(error), 300))
            remove(saved.folder)
            return
        at = next((at for at, each in enumerate(self._saved) if each.record.files == record.files), None)
        if at is not None:
            remove(self._saved[at].folder)
            self._saved[at] = saved
            return
        self._saved.append(saved)
        # The first is the base's, which every patch needs.
        if len(self._saved) > _MOST_KEPT:
            remove(self._saved.pop(1).folder)

    def add_build_cache(self, record: SetUpRecord[Details], outside: Path, deadline: Deadline) -> None:
        """Add what Go has compiled since. It is filed by content, so no change of files can outdate it."""
        for saved in (each for each in self._saved if each.record is record):
            places = (outside, saved.folder / outside.name)
            if (outside / _BUILD_CACHE).is_dir() and all(_is_inside(place, _BUILD_CACHE) for place in places):
                remove(places[1] / _BUILD_CACHE)
                _copy(outside, [_BUILD_CACHE], places[1], deadline)


def _is_inside(checkout: Path, name: str) -> bool:
    """Tell whether a path's folder is what it seems, and no link to somewhere else."""
    return is_real_path((checkout / name).parent)


def _copy(source: Path, names: Sequence[str], target: Path, deadline: Deadline) -> None:
    argv = ["xargs", "-0", "-r", "cp", "--archive", "--parents", "--reflink=auto", "-t", str(target), "--"]
    listed = b"\0".join(map(os.fsencode, names))
    env = {"PATH": os.environ.get("PATH", os.defpath)}
    done = process.run(argv, cwd=source, env=env, deadline=deadline, doing="copying a set-up", stdin=listed)
    if done.code:
        raise _CopyError("Cannot copy the set-up", "Free some space in TMPDIR.", quote=done.error_text)
