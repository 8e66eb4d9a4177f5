"""Make our commits on a lane, and recognize them without the ledger."""

import hashlib
from dataclasses import dataclass

from gateways.git import AUTHOR_EMAIL, Git
from gateways.hosting import Hosting

_SEAL = "Dawnpatrol-Seal"


@dataclass(frozen=True)
class OurCommit:
    id: str
    base: str
    has_patch: bool
    seal: str
    subject: str


@dataclass(frozen=True)
class ChangedFile:
    path: str
    lines: tuple[int, int] | None
    """Those added and those removed. None for a binary file."""


def hand_over_commit(git: Git, base: str, message: str) -> OurCommit:
    """Make an empty commit, because a pull request needs one."""
    return _make_sealed_commit(git, git.run("rev-parse", f"{base}^{{tree}}").text, base, message, "hand-over")


def patch_commit(git: Git, base: str, tree: str, message: str) -> OurCommit:
    """Commit a patched tree without a checkout, so that nothing in it can run."""
    return _make_sealed_commit(git, tree, base, message, "patch")


def changed_files(git: Git, commit: OurCommit) -> list[ChangedFile]:
    listing = git.run("diff-tree", "-r", "-z", "--numstat", "--no-renames", commit.base, commit.id).stdout
    rows = (row.split("\t", 2) for row in listing.decode(errors="replace").split("\0") if row)
    return [ChangedFile(path, None if added == "-" else (int(added), int(removed))) for added, removed, path in rows]


def read_our_commit(git: Git, commit: str) -> OurCommit | None:
    """Return None for anyone else's. The seal covers tree and parent, so amending or rebasing ours breaks it."""
    header, _, message = git.run("cat-file", "commit", commit).text.partition("\n\n")
    fields = [line.split(" ", 1) for line in header.splitlines()]
    tree, parents = fields[0][1], [field[1] for field in fields if field[0] == "parent"]
    committer = next(field[1] for field in fields if field[0] == "committer")
    if len(parents) != 1 or f"<{AUTHOR_EMAIL}>" not in committer:
        return None
    for kind in ("hand-over", "patch"):
        if message.endswith(f"{_SEAL}: {kind} {_seal(tree, parents[0])}"):
            return OurCommit(commit, parents[0], kind == "patch", _seal(tree, parents[0]), message.partition("\n")[0])
    return None


def fetch_our_commit(hosting: Hosting, commit: str) -> OurCommit | None:
    hosting.remote.fetch(commit)
    return read_our_commit(hosting.remote.repository.git, commit)


def _make_sealed_commit(git: Git, tree: str, base: str, message: str, kind: str) -> OurCommit:
    seal = _seal(tree, base)
    commit = git.make_commit(tree, base, f"{message}\n\n{_SEAL}: {kind} {seal}\n")
    return OurCommit(commit, base, kind == "patch", seal, message.partition("\n")[0])


def _seal(tree: str, parent: str) -> str:
    return hashlib.sha256(f"{tree} {parent}".encode()).hexdigest()[:16]
