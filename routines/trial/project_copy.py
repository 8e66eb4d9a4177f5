"""A throw-away copy of the user's checkout, with its uncommitted changes, in which a trial runs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.files import is_real_path
from gateways.git import Git, Repository
from lanes.checkout.removal import temporary_folder
from lanes.checkout.stub_git_dir import write_stub_git_dir
from lanes.checkout.work_tree import WorkTree

_SECRETS_FILE = ".env"


@dataclass(frozen=True)
class OlderFiles:
    """Paths to take from another commit."""

    commit: str
    paths: Sequence[str]


@dataclass(frozen=True)
class ProjectCopy:
    repository: Repository
    commit: str
    """Holds the copy's files as they were at first. No branch has it."""


@dataclass(frozen=True)
class Snapshot:
    """The working tree at one moment, without what git ignores."""

    repository: Repository
    head: str
    tree: str
    folder: Path

    @contextmanager
    def copy(self, deadline: Deadline, older: OlderFiles | None, files: Mapping[str, str]) -> Iterator[ProjectCopy]:
        """Make a repository of its own, with `older` and then `files` laid over the snapshot."""
        with temporary_folder() as folder:
            git = self._empty_repository(folder / self.repository.root.name, deadline)
            git.run("read-tree", self.tree)
            # A file of secrets that nothing ignores must not reach an agent's checkout.
            git.run("reset", "--quiet", self.head, "--", _SECRETS_FILE)
            if older:
                git.run("reset", "--quiet", older.commit, "--", *older.paths, env={"GIT_LITERAL_PATHSPECS": "1"})
            git.run("read-tree", "--reset", "-u", git.run("write-tree").text)
            _add_files(git, files)
            commit = git.make_commit(git.run("write-tree").text, self.head, "Uncommitted changes")
            git.run("reset", "--quiet")
            yield ProjectCopy(Repository(git, git.directory, git.directory / ".git", self.repository.shallow), commit)

    def _empty_repository(self, root: Path, deadline: Deadline) -> Git:
        source, git = self.repository.until(deadline), Git(root, deadline)
        write_stub_git_dir(source, root, self.head, source.git.current_branch(), self.folder / "index")
        (root / ".git/index").unlink()
        (root / ".git/objects/info/alternates").write_bytes(bytes(self.folder / "objects") + b"\n")
        # A source may ask `git` or `gh` about origin.
        with (root / ".git/packed-refs").open("ab") as refs:
            refs.write(source.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes").stdout)
        if origin := source.git.ask("config", "--get", "remote.origin.url"):
            git.run("config", "remote.origin.url", origin)
            git.run("config", "remote.origin.fetch", "+refs/heads/*:refs/remotes/origin/*")
        return git


@contextmanager
def take_snapshot(repository: Repository) -> Iterator[Snapshot]:
    """Record the working tree in a folder of its own. The repository gains no object, and its index is not touched."""
    if (head := repository.git.commit_of("HEAD")) is None:
        raise UsageError("This branch has no commits, so there is nothing to copy for a trial", "Commit first.")
    with temporary_folder() as folder:
        tree = WorkTree(repository, repository.root, folder, None)
        tree.adopt()
        yield Snapshot(repository, head, tree.commit, folder)


def _add_files(git: Git, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        path = git.directory / name
        if not is_real_path(path) or path.is_dir() or any(folder.is_file() for folder in path.parents):
            raise UsageError(f"A case's file {name!r} meets a link, a folder or a file in its path", "Rename it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="replace")
    if files:
        git.run("update-index", "--add", "--", *files)
