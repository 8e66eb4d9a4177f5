"""The local git repository."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gateways import process
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError, UsageError
from gateways.guard import check_local_git

AUTHOR_NAME = "dawnpatrol"
AUTHOR_EMAIL = "dawnpatrol@users.noreply.github.com"

# Set inside hooks and by some tools, these would aim our calls at another repository or index.
_LOCATING_VARIABLES = {
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
    "GIT_PREFIX", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
}  # fmt: skip
_SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "commit.gpgSign=false", "maintenance.auto=false"]
_ENVIRONMENT = {
    "GIT_AUTHOR_NAME": AUTHOR_NAME,
    "GIT_AUTHOR_EMAIL": AUTHOR_EMAIL,
    "GIT_COMMITTER_NAME": AUTHOR_NAME,
    "GIT_COMMITTER_EMAIL": AUTHOR_EMAIL,
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",  # or `git status` rewrites the user's index
    "LC_ALL": "C",
}


class GitError(DawnpatrolError):
    pass


@dataclass(frozen=True)
class Git:
    """Runs git in one directory, without hooks and without any way to a remote."""

    directory: Path
    deadline: Deadline

    def at(self, directory: Path) -> "Git":
        return Git(directory, self.deadline)

    def attempt(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> process.Finished:
        check_local_git(args[0])
        return invoke_git(self, args, stdin=stdin, env=env)

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> process.Finished:
        done = self.attempt(*args, stdin=stdin, env=env)
        if done.code:
            raise GitError(f"git {args[0]} failed", "Fix what git names, and run again.", quote=done.error_text)
        return done

    def ask(self, *args: str) -> str | None:
        """The output, or None where git says no."""
        done = self.attempt(*args)
        return None if done.code else done.text

    def commit_of(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def current_branch(self) -> str | None:
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    def branches(self, prefix: str = "") -> dict[str, str]:
        """Each local branch's commit."""
        lines = self.run("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads").text.splitlines()
        return {name: commit for name, commit in (line.split(" ") for line in lines) if name.startswith(prefix)}

    def blobs(self, commit: str) -> dict[str, str]:
        """Each file's id, by path."""
        entries = (entry.partition("\t") for entry in self.run("ls-tree", "-r", "-z", commit).text.split("\0") if entry)
        return {path: about.split()[2] for about, _, path in entries if path.isprintable()}

    def contents(self, blobs: Sequence[str]) -> list[bytes]:
        """Several files' bytes by their ids, from one call."""
        batch = self.run("cat-file", "--batch", stdin="\n".join(blobs).encode()).stdout if blobs else b""
        found, start = [], 0
        for blob in blobs:
            header = batch[start : batch.index(b"\n", start) + 1]
            if header.split()[1] != b"blob":
                raise GitError(f"git has no file with the id {blob}", "Run `git fsck`, or use a fresh clone.")
            start += len(header) + (size := int(header.split()[2])) + 1
            found.append(batch[start - size - 1 : start - 1])
        return found

    def diff(self, old: str, new: str) -> bytes:
        """Return a patch in our one form, whatever the user's config prefers."""
        plain = ("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
        return self.run("diff", "--binary", "--full-index", "--unified=3", *plain, old, new, "--").stdout

    def make_commit(self, tree: str, parent: str | None, message: str) -> str:
        parents = ["-p", parent] if parent else []
        return self.run("commit-tree", tree, *parents, stdin=message.encode()).text

    def write_pack(self, prefix: Path, objects: Sequence[str]) -> Path:
        """Copy objects into one new pack, and return its index. An object's id may be followed by its file's name."""
        # A limit on the size would split the pack. Each thread, and each end of a chain, costs a whole copy of a file.
        options = ("--quiet", "--delta-base-offset", "--threads=1", "--window=10", "--depth=250")
        args = ("-c", "pack.packSizeLimit=0", "pack-objects", *options, str(prefix))
        done = invoke_git(self, args, stdin="".join(f"{line}\n" for line in objects).encode(errors="replace"))
        if done.code:
            raise GitError("git pack-objects failed", "Fix what git names, and run again.", quote=done.error_text)
        return prefix.with_name(f"{prefix.name}-{done.text}.idx")

    def objects_in_pack(self, index: Path) -> set[str]:
        done = invoke_git(self, ("show-index",), stdin=index.read_bytes())
        if done.code:
            raise GitError(f"git cannot read {index}", "Run `git fsck`.", quote=done.error_text)
        return {line.split()[1] for line in done.text.splitlines()}


@dataclass(frozen=True)
class Repository:
    git: Git
    root: Path
    common_dir: Path
    shallow: bool

    @classmethod
    def find(cls, start: Path, deadline: Deadline) -> "Repository | None":
        done = Git(start, deadline).attempt(
            "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--is-shallow-repository"
        )
        if "not a git repository" in done.error_text:
            return None
        if done.code:
            raise UsageError("git cannot use this repository", "Run from a working checkout.", quote=done.error_text)
        root, common_dir, shallow = done.text.splitlines()
        return cls(Git(Path(root), deadline), Path(root), Path(common_dir), shallow == "true")

    def until(self, deadline: Deadline) -> "Repository":
        """Return the same repository, with git obeying another deadline."""
        return replace(self, git=Git(self.git.directory, deadline))

    @property
    def main_root(self) -> Path:
        """The first checkout, also when we were started inside a lane."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.root

    @property
    def roots(self) -> list[Path]:
        """This checkout and, if it is another, the first one."""
        return list(dict.fromkeys([self.root, self.main_root]))

    @property
    def private_dir(self) -> Path:
        """Our folder inside .git, which all worktrees share and nothing pushes."""
        folder = self.common_dir / "dawnpatrol"
        folder.mkdir(exist_ok=True)
        return folder

    def guess_default_branch(self, branches: Mapping[str, str] | None = None) -> str | None:
        """Guess the default branch without GitHub. Pass `branches` to save listing them again."""
        return self.usual_default_branch(branches) or self.git.at(self.main_root).current_branch()

    def usual_default_branch(self, branches: Mapping[str, str] | None = None) -> str | None:
        """Return the branch that `origin/HEAD` names, or one with a usual name for a default branch."""
        remote_head = self.git.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
        branches = self.git.branches() if branches is None else branches
        usual = (remote_head.removeprefix("refs/remotes/origin/"), "main", "master", "trunk")
        return next((name for name in usual if name in branches), None)

    def user(self) -> str:
        return self.git.ask("config", "--get", "user.name") or os.environ.get("USER") or "the terminal"

    def hide_from_status(self, name: str) -> None:
        """Keep a file of ours out of `git status` and `git add -A`, without touching .gitignore."""
        exclude = self.common_dir / "info" / "exclude"
        patterns = exclude.read_bytes() if exclude.exists() else b""
        line = f"/{name}".encode()
        if line not in patterns.splitlines():
            exclude.parent.mkdir(exist_ok=True)
            with exclude.open("ab") as file:
                file.write((b"\n" if patterns and not patterns.endswith(b"\n") else b"") + line + b"\n")


def invoke_git(
    git: Git, args: tuple[str, ...], *, stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> process.Finished:
    """Run any git subcommand. It is unguarded, so only the gateways call it."""
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCATING_VARIABLES}
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    return process.run(
        ["git", *settings, *args],
        cwd=git.directory,
        env={**inherited, **_ENVIRONMENT, **(env or {})},
        deadline=git.deadline,
        doing="running git",
        stdin=stdin,
    )
