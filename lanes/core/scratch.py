"""Put a fixer's throw-away checkout at the path that the lane's worktree will have."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lanes.core.context import RepoContext
from lanes.core.worktrees import usual_path


@contextmanager
def lane_path(context: RepoContext, branch: str) -> Iterator[Path | None]:
    """Reserve the path. Yields None if it is taken, or lies inside the checkout that a sandbox hides."""
    path = usual_path(context.repository, context.config, branch)
    if path.exists() or path.is_symlink() or path.is_relative_to(context.repository.main_root):
        yield None
        return
    marker = _markers(context) / path.name
    marker.write_text(str(path), errors="surrogateescape")
    try:
        yield path
    finally:
        marker.unlink()


def clear_abandoned(context: RepoContext) -> None:
    """Remove what a killed run left. A path counts as ours only while its `.git` borrows our objects."""
    for marker in _markers(context).iterdir():
        path = Path(marker.read_text(errors="surrogateescape"))
        alternates = path / ".git/objects/info/alternates"
        if alternates.is_file() and str(context.repository.common_dir) in alternates.read_text(errors="replace"):
            shutil.rmtree(path, ignore_errors=True)
        marker.unlink()


def _markers(context: RepoContext) -> Path:
    folder = context.repository.private_dir / "scratch"
    folder.mkdir(exist_ok=True)
    return folder
