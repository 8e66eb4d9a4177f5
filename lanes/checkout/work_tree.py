"""A checkout's files, tracked through the real repository with an index and an object store of their own."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from gateways.errors import DawnpatrolError
from gateways.files import is_real_path
from gateways.git import Repository
from gateways.process import Finished
from lanes.checkout.removal import remove
from lanes.checkout.stub_git_dir import borrow_objects, write_stub_git_dir

# The user's own choices for their checkout would give us a partial tree, or miss an edit.
_SETTINGS = {
    "core.sparseCheckout": "false", "index.sparse": "false", "core.splitIndex": "false", "core.ignoreStat": "false",
    "core.untrackedCache": "false", "core.trustCtime": "true", "core.checkStat": "default", "core.safecrlf": "false",
    "core.autocrlf": "false", "submodule.recurse": "false", "apply.ignoreWhitespace": "no",
}  # fmt: skip
_CACHES = (
    "__pycache__", "*.py[co]", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox",
    "*.egg-info", ".coverage", ".coverage.*", ".venv", "node_modules", ".eslintcache", ".nyc_output", ".DS_Store",
)  # fmt: skip
_GITLINK = "160000"


class PatchError(DawnpatrolError):
    """A patch does not apply."""


class WorkTree:
    def __init__(self, repository: Repository, path: Path, private: Path, branch: str | None) -> None:
        self._repository, self._path, self._branch = repository, path, branch
        self._index = private / "index"
        borrow_objects(repository, private / "objects")
        self._env = {
            "GIT_DIR": str(repository.common_dir),
            "GIT_WORK_TREE": str(path),
            "GIT_OBJECT_DIRECTORY": str(private / "objects"),
            "GIT_LITERAL_PATHSPECS": "1",
        }
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        for number, (key, value) in enumerate(_SETTINGS.items(), first):
            self._env |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        self._env["GIT_CONFIG_COUNT"] = str(first + len(_SETTINGS))
        self.commit = self._mark = ""
        self._installed: set[str] = set()
        """What setup made. It is never part of a patch, and outlasts a switch."""
        self._installed_and_ignored: set[str] = set()
        self.undone: list[bytes] = []
        """What `changes` gave at the end of each block whose changes were undone."""

    def switch(self, revision: str) -> None:
        """Check out a commit and mark it. Untracked files go, except what setup made."""
        commit = self._repository.git.commit_of(revision)
        if not commit:
            raise DawnpatrolError(f"This clone has no commit {revision}", "Fetch it, and run again.")
        if self.commit:
            self._git("read-tree", "--reset", "-u", self.commit)
            self._remove_untracked()
        if commit != self.commit:
            self._git("read-tree", "--reset", "-u", commit)
        self.commit = self._mark = commit
        self.rewrite_git_dir()

    def adopt(self) -> None:
        """Start from a person's working tree as it now is, with a copy of their index. Only `changes` may follow."""
        git = self._repository.git.at(self._path)
        index = Path(git.run("rev-parse", "--path-format=absolute", "--git-path", "index").text)
        if index.exists():
            shutil.copy2(index, self._index)
        self.commit = self._mark = self.snapshot()

    def rewrite_git_dir(self) -> Path:
        write_stub_git_dir(self._repository, self._path, self.commit, self._branch, self._index)
        return self._path / ".git"

    def refresh(self) -> None:
        """Note the files' times anew, so that git need not read each of them at every look."""
        env = self._env | {"GIT_INDEX_FILE": str(self._index)}
        self._repository.git.at(self._path).attempt("update-index", "-q", "--ignore-submodules", "--refresh", env=env)

    def differs_from_commit(self) -> bool:
        return bool(self._differing(self.commit, self.snapshot()))

    def tracked(self) -> list[str]:
        return self._names("ls-files")

    def blobs(self) -> dict[str, str]:
        """Return each file's mode and id as it now is, by path."""
        self.snapshot()
        entries = (line.partition("\t") for line in self._names("ls-files", "-s"))
        return {name: about for about, _, name in entries}

    def not_in_git(self) -> list[str]:
        """List the untracked files and folders, ignored or not, and the submodules."""
        return [*self.submodules(), *(name.rstrip("/") for name in self._names("ls-files", "--others", "--directory"))]

    def absent_submodules(self) -> tuple[str, ...]:
        return tuple(name for name in sorted(self.submodules()) if not any((self._path / name).glob("*")))

    def keep_untracked(self) -> None:
        self._installed |= set(self._new_files())
        self._installed_and_ignored |= {name.rstrip("/") for name in self._untracked("--ignored", "--directory")}

    def keep(self, names: Iterable[str]) -> None:
        self._installed |= set(names)

    def mark(self) -> None:
        self._mark = self.snapshot()

    def changes(self) -> bytes:
        """Return what changed since the last `mark`, as a patch to the commit."""
        now = self.snapshot()
        if self._mark != self.commit:
            # From the commit, so that it applies there even where setup had rewritten the same file.
            now = self._tree_with(self.commit, now, self._differing(self._mark, now))
        options = ("--binary", "--full-index", "--no-renames", "--no-ext-diff", "--no-textconv")
        return self._git("diff-tree", "-r", "--patch", *options, self.commit, now).stdout

    @contextmanager
    def undoing_changes(self) -> Iterator[None]:
        """Put the files back after the block. What git ignores, what setup made and caches stay as they are."""
        before = self.snapshot()
        yield
        if self.snapshot() != before:
            self.undone.append(self.changes())
            self._git("read-tree", "--reset", "-u", before)

    def apply(self, patch: bytes) -> None:
        """Apply the whole patch, or change nothing and raise PatchError."""
        if not patch.strip():
            return
        touched = [line.split("\t", 2)[-1] for line in _split(self._apply(patch, "--numstat", "-z"))]
        try:
            self._apply(patch)
        except PatchError:
            # Setup may have rewritten a file that the patch changes too, such as a lock file.
            by_setup = self._differing(self.commit, self._mark) | self._installed
            in_the_way = by_setup.intersection(touched) - self._differing(self._mark, self.snapshot())
            if not in_the_way:
                raise
            self._apply(patch, "--cached", "--check", index=self._spare_index(self.commit))
            self.restore(in_the_way)
            self._apply(patch)
        # Also a file that .gitignore names: it is part of the patch.
        self._record(touched)

    def restore(self, paths: Iterable[str]) -> None:
        """Put these files or folders back as in the commit, or remove them if it lacks them."""
        wanted = {PurePosixPath(path).as_posix() for path in paths}
        if outside := [name for name in wanted if name.startswith("/") or {"..", ".git"} & set(name.split("/"))]:
            raise DawnpatrolError(f"{outside[0]!r} is not a path in the checkout", "Give it from the project's root.")
        now = self.snapshot()
        differing = {name for name in self._differing(self.commit, now) if _is_under(name, wanted)}
        self._git("read-tree", "--reset", "-u", self._tree_with(now, self.commit, differing))
        for name in self._names("ls-files", "--others", "--", *wanted) if wanted else ():
            remove(self._path / name)

    def _apply(self, patch: bytes, *options: str, index: Path | None = None) -> Finished:
        env = self._env | {"GIT_INDEX_FILE": str(index or self._index)}
        git = self._repository.git.at(self._path)
        done = git.attempt("apply", "--whitespace=nowarn", *options, stdin=patch, env=env)
        if done.code:
            remedy = f"Make it with `git diff` against {self.commit[:12]}."
            raise PatchError(f"The patch does not apply: {done.error_text}", remedy)
        return done

    def reset_to(self, snapshot: str) -> None:
        """Put the files back as they were at a snapshot. What git ignores and what setup made stay as they are."""
        if self.snapshot() != snapshot:
            self._git("read-tree", "--reset", "-u", snapshot)

    def snapshot(self) -> str:
        """Store the files as they now are, and return the id of their tree."""
        # Not `git add`: it runs git inside a nested repository, under that repository's config.
        changed = self._names("ls-files", "--modified")
        new = [name for name in self._new_files() if not _is_under(name, self._installed)]
        if any(name.endswith(".gitignore") for name in (*changed, *new)):
            new = [name for name in new if not _is_under(name, self._installed_and_ignored)]
        self._record([*changed, *new])
        return self._git("write-tree").text

    def _record(self, names: list[str]) -> None:
        # A path whose folder became a link cannot be looked at, only dropped.
        present = [name for name in names if self._is_file(name)]
        if gone := set(names).difference(present):
            self._git("update-index", "--force-remove", "-z", "--stdin", stdin=_joined(gone - self.submodules()))
        if present:
            self._git("update-index", "--add", "--replace", "-z", "--stdin", stdin=_joined(present))

    def submodules(self) -> set[str]:
        return {line.partition("\t")[2] for line in self._names("ls-files", "-s") if line[:6] == _GITLINK}

    def _is_file(self, name: str) -> bool:
        path = self._path / name
        return is_real_path(path.parent) and (path.is_symlink() or path.is_file())

    def _new_files(self) -> list[str]:
        names = [name for name in self._untracked() if not name.endswith("/")]
        caches = {name.rpartition("/")[0] for name in names if name.endswith(("/CACHEDIR.TAG", "/pyvenv.cfg"))}
        return [name for name in names if not _is_under(name, caches)]

    def _untracked(self, *options: str) -> list[str]:
        caches = [f"--exclude={pattern}" for pattern in _CACHES]
        return self._names("ls-files", "--others", "--exclude-standard", *caches, *options)

    def _remove_untracked(self) -> None:
        kept = self._installed | self._installed_and_ignored
        holders = {folder.as_posix() for name in kept for folder in PurePosixPath(name).parents}
        pending = [name.rstrip("/") for name in self._names("ls-files", "--others", "--directory")]
        while pending:
            name = pending.pop()
            path = self._path / name
            # Cargo notices changed sources by itself, and a full rebuild at each step of a bisection is slow.
            if _is_under(name, kept) or (path.name == "target" and (path / "CACHEDIR.TAG").exists()):
                continue
            if name in holders and path.is_dir() and not path.is_symlink():
                pending += [f"{name}/{inner.name}" for inner in path.iterdir()]
            else:
                remove(path)

    def _differing(self, one: str, other: str) -> set[str]:
        return set(self._names("diff-tree", "-r", "--name-only", "--no-renames", one, other))

    def _tree_with(self, base: str, source: str, names: set[str]) -> str:
        """Write `base` with these paths as they are in `source`."""
        fields = self._names("diff-tree", "-r", "--no-renames", base, source)
        entries = [
            f"{change.split()[1]} {change.split()[3]}\t{name}"
            for change, name in zip(fields[::2], fields[1::2], strict=True)
            if name in names
        ]
        index = self._spare_index(base)
        self._git("update-index", "-z", "--index-info", stdin=_joined(entries), index=index)
        return self._git("write-tree", index=index).text

    def _spare_index(self, tree: str) -> Path:
        index = self._index.with_name("spare-index")
        self._git("read-tree", tree, index=index)
        return index

    def _names(self, command: str, *args: str) -> list[str]:
        return _split(self._git(command, "-z", *args))

    def _git(self, *args: str, stdin: bytes = b"", index: Path | None = None) -> Finished:
        env = self._env | {"GIT_INDEX_FILE": str(index or self._index)}
        return self._repository.git.at(self._path).run(*args, stdin=stdin, env=env)


def _split(done: Finished) -> list[str]:
    return [os.fsdecode(name) for name in done.stdout.split(b"\0") if name]


def _joined(names: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)


def _is_under(name: str, paths: set[str]) -> bool:
    return bool(paths) and (name in paths or any(str(folder) in paths for folder in PurePosixPath(name).parents))
