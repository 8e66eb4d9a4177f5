"""Find copies of a file as it was before a change."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from lanes.checkout.set_up.record import Files

# tox and nox install the project again as they start.
_NOT_SEARCHED = ("node_modules", ".git", ".tox", ".nox", "__pycache__")
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_SHA1_LENGTH = 40


def has_stale_copy(folders: Iterable[Path], checkout: Path, before: Files) -> bool:
    """Tell whether set-up's folders still have one of the changed files, which are given as they were before."""
    blobs = defaultdict(set)
    for name, about in before.items():
        blobs[PurePosixPath(name).name].update(about.split()[1:2])
    for top in (folder for folder in folders if folder.name not in _NOT_SEARCHED and not folder.is_symlink()):
        for folder, inner, names in os.walk(top):
            packages = (Path(folder, name) for name in inner if name in _PACKAGE_FOLDERS)
            if any(_is_installed_otherwise(name, each, checkout) for each in packages for name in before):
                return True
            # A cache keeps old files on purpose.
            copies = () if ".cache" in Path(folder).relative_to(top.parent).parts else blobs.keys() & names
            if any(_has_id(Path(folder, name), blob) for name in copies for blob in blobs[name]):
                return True
            inner[:] = [name for name in inner if name not in (*_PACKAGE_FOLDERS, *_NOT_SEARCHED)]
    return False


def _is_installed_otherwise(name: str, packages: Path, checkout: Path) -> bool:
    """Tell whether a Python environment has the file with other content, as when pip kept an installed wheel."""
    parts, source = PurePosixPath(name).parts, checkout / name
    # With any leading folders left off, such as `src`, but never its package.
    copies = (packages.joinpath(*parts[start:]) for start in range(max(len(parts) - 1, 1)))
    return source.is_file() and any(copy.is_file() and copy.read_bytes() != source.read_bytes() for copy in copies)


def _has_id(file: Path, blob: str) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    digest = hashlib.new("sha1" if len(blob) == _SHA1_LENGTH else "sha256", b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob
