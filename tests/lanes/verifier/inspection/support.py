"""Patches for the many small cases, with no git process behind them."""

from dataclasses import dataclass

from dawnpatrol.commands.helpers import demo_project
from lanes.verifier.inspection import Patched, warning_signs
from lanes.verifier.inspection.change import FileChange
from lanes.verifier.inspection.git_tree import GitTree, TreeEntry

SLUGIFY = "sitekit/slugify.py"
TEST_FILE = "tests/test_slugify.py"
TARGET = f"{TEST_FILE}::test_trailing_hyphen"
BASE = demo_project.FILES


@dataclass
class Symlink:
    target: str


class MemoryTree(GitTree):
    def __init__(self, files):
        self.files = {path: getattr(text, "target", text).encode() for path, text in files.items() if text is not None}
        self.entries = {
            path: TreeEntry("120000" if isinstance(files[path], Symlink) else "100644", "") for path in self.files
        }

    def read_many(self, paths):
        return {path: self.files[path] for path in paths if path in self.files}


def patched(edits, base=BASE):
    old, new = MemoryTree(base), MemoryTree(base | edits)
    changes = tuple(FileChange(path, old.read(path), new.read(path), old.mode(path), new.mode(path)) for path in edits)
    return Patched("", changes, b"".join(change.new or b"" for change in changes), old, new)


def signs(edits, base=BASE, test=TARGET):
    return {check.name for check in warning_signs(patched(edits, base), [test])}
