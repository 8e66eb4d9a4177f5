"""Make and find lane worktrees. A path that is not our worktree is never reused or removed."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from gateways.files import write_atomically
from gateways.git import Repository
from lanes.core.commits import OurCommit
from lanes.core.context import RepoContext
from state.config.project import Config
from state.models.base import Model

BRIEF_FILE = "DAWNPATROL_BRIEF.md"
_OWNERSHIP_FILE = "dawnpatrol-lane.json"


class Ownership(Model):
    """Proof that we made a worktree, kept in git's own folder for it."""

    branch: str
    base: str
    hosted: bool = False
    """Runs with and without GitHub keep separate ledgers, and neither removes the other's lanes."""
    brief_digest: str = ""
    published: str | None = None
    """A commit that also exists in a pull request."""


@dataclass(frozen=True)
class Worktree:
    path: Path
    git_dir: Path
    ownership: Ownership

    def write_brief(self, brief: str, head: OurCommit, *, published: bool) -> None:
        ownership = self.ownership.but(base=head.base, published=head.id if published else None)
        if not self.brief_was_edited:
            write_atomically(self.path / BRIEF_FILE, brief)
            ownership = ownership.but(brief_digest=_digest(self.path / BRIEF_FILE))
        write_atomically(self.git_dir / _OWNERSHIP_FILE, ownership.model_dump_json())

    @property
    def may_live_elsewhere(self) -> bool:
        """Tell whether a missing folder was moved. It then still works, and would break if git forgot it."""
        if (self.git_dir / "HEAD").read_text().strip() != f"ref: refs/heads/{self.ownership.branch}":
            return True
        return any(_links_back(link, self.git_dir) for link in self.path.parent.glob("*/.git"))

    @property
    def brief_was_edited(self) -> bool:
        brief = self.path / BRIEF_FILE
        return brief.is_file() and self.ownership.brief_digest not in ("", _digest(brief))


def our_worktrees(repository: Repository) -> dict[str, Worktree]:
    """Return the worktrees that we made, by branch."""
    found = {}
    for file in sorted(repository.common_dir.glob(f"worktrees/*/{_OWNERSHIP_FILE}")):
        try:
            ownership = Ownership.model_validate_json(file.read_bytes())
            link = file.parent / (file.parent / "gitdir").read_text().strip()
        except (OSError, ValueError):
            continue
        path = link.resolve().parent
        # Someone may have removed our folder and put their own in its place.
        if not path.exists() or _links_back(link, file.parent):
            found[ownership.branch] = Worktree(path, file.parent, ownership)
    return found


def usual_path(repository: Repository, config: Config, branch: str) -> Path:
    root = repository.main_root / Path(config.worktree_root).expanduser()
    return root.resolve() / f"wt-finding-{branch.rpartition('finding-')[2]}"


@contextmanager
def lane_path(context: RepoContext, branch: str) -> Iterator[Path | None]:
    """Reserve the worktree's path for a fixer. Yields None if it is taken, or in the checkout that a sandbox hides."""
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


def ensure_worktree(context: RepoContext, branch: str, head: OurCommit) -> Worktree | None:
    """Find or make the worktree. Return None if a person has the branch checked out elsewhere."""
    repository, config, git = context.repository, context.config, context.repository.git
    if existing := our_worktrees(repository).get(branch):
        if existing.path.exists():
            return existing
        if existing.may_live_elsewhere:
            return None
        git.run("worktree", "remove", "--force", str(existing.path))
    registered = git.run("worktree", "list", "--porcelain").text.splitlines()
    if f"branch refs/heads/{branch}" in registered:
        return None
    usual = usual_path(repository, config, branch)
    # Sibling repositories share `..`, and each can have a finding 14.
    others = (usual.with_name(f"{usual.name}-{repository.main_root.name}{f'-{n}' if n > 1 else ''}") for n in count(1))
    path = usual
    while path.exists() or path.is_symlink() or f"worktree {path}" in registered:
        path = next(others)

    repository.hide_from_status(BRIEF_FILE)
    if path.is_relative_to(repository.main_root):
        repository.hide_from_status(f"{path.parent.relative_to(repository.main_root) / 'wt-finding-*'}")
    git.run("update-ref", f"refs/heads/{branch}", head.id)
    git.run("worktree", "add", "--quiet", str(path), branch)
    git_dir = Path(git.at(path).run("rev-parse", "--absolute-git-dir").text)
    ownership = Ownership(branch=branch, base=head.base, hosted=context.hosting is not None)
    write_atomically(git_dir / _OWNERSHIP_FILE, ownership.model_dump_json())
    return Worktree(path, git_dir, ownership)


def _links_back(link: Path, git_dir: Path) -> bool:
    if not link.is_file():
        return False
    target = link.read_text(errors="replace").removeprefix("gitdir:").strip()
    return (link.parent / target).resolve() == git_dir.resolve()


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
