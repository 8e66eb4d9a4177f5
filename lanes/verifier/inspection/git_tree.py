"""The files of a git tree, read without a checkout."""

from collections.abc import Iterable, KeysView
from typing import NamedTuple

from gateways.git import Git
from lanes.verifier.inspection.change import SUBMODULE


class TreeEntry(NamedTuple):
    mode: str
    blob: str


class GitTree:
    def __init__(self, git: Git, tree: str) -> None:
        self._git = git
        self._contents: dict[str, bytes] = {}
        self.entries: dict[str, TreeEntry] = {}
        for row in filter(None, git.run("ls-tree", "-r", "-z", "--full-tree", tree).text.split("\0")):
            facts, path = row.split("\t", 1)
            mode, _, blob = facts.split()
            self.entries[path] = TreeEntry(mode, blob)

    @property
    def paths(self) -> KeysView[str]:
        return self.entries.keys()

    def mode(self, path: str) -> str | None:
        return self.entries[path].mode if path in self.entries else None

    def read(self, path: str) -> bytes | None:
        return self.read_many([path]).get(path)

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Read files in one git call. Missing paths are left out, and a submodule reads as its commit id."""
        wanted = {path: self.entries[path] for path in paths if path in self.entries}
        self._contents |= {entry.blob: entry.blob.encode() for entry in wanted.values() if entry.mode == SUBMODULE}
        unread = sorted({entry.blob for entry in wanted.values()} - self._contents.keys())
        self._contents.update(zip(unread, self._git.contents(unread), strict=True))
        return {path: self._contents[entry.blob] for path, entry in wanted.items()}
