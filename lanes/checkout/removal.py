"""Delete what a project's code left behind, whatever its permissions, and never through a link."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


def remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if not path.exists():
        return
    _make_accessible(path)
    for folder, inner, _ in os.walk(path):
        for name in inner:
            _make_accessible(Path(folder, name))
    shutil.rmtree(path, ignore_errors=True)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="dawnpatrol-")).resolve()
    try:
        yield folder
    finally:
        remove(folder)


def remove_bytecode(root: Path) -> None:
    """Remove cached bytecode, which Python trusts if its source has the same size and second."""
    for folder, inner, _ in os.walk(root):
        if "__pycache__" in inner:
            remove(Path(folder, "__pycache__"))
        inner[:] = [name for name in inner if name not in ("__pycache__", ".git", ".venv", "node_modules")]


def _make_accessible(folder: Path) -> None:
    if not folder.is_symlink():
        with suppress(OSError):
            folder.chmod(0o700)
