"""Lend a lane's own path to a fixer's throw-away checkout, until the real worktree takes it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lanes.core.context import RepoContext
from lanes.core.worktrees import usual_path


@contextmanager
def lane_path(context: RepoContext, branch: str) -> Iterator[Path | None]:
    """None where the path is taken, or lies inside the checkout that a sandbox hides."""
    path = usual_path(context.repository, context.config, branch)
    if path.exists() or path.is_symlink() or path.is_relative_to(context.repository.main_root):
        yield None
        return
    note = _notes(context) / path.name
    note.write_text(str(path), errors="surrogateescape")
    try:
        yield path
    finally:
        note.unlink()


def clear_abandoned(context: RepoContext) -> None:
    """Remove what a killed run left. A path counts as ours only while its `.git` borrows our objects."""
    for note in _notes(context).iterdir():
        path = Path(note.read_text(errors="surrogateescape"))
        alternates = path / ".git/objects/info/alternates"
        if alternates.is_file() and str(context.repository.common_dir) in alternates.read_text(errors="replace"):
            shutil.rmtree(path, ignore_errors=True)
        note.unlink()


def _notes(context: RepoContext) -> Path:
    folder = context.repository.private_dir / "scratch"
    folder.mkdir(exist_ok=True)
    return folder
