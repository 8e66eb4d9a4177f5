"""One file, before and after a patch."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from os.path import commonprefix
from pathlib import PurePosixPath

from gateways.files import as_text

SYMLINK = "120000"
SUBMODULE = "160000"
_MOST_LINES_TO_ALIGN = 5000


@dataclass(frozen=True)
class FileChange:
    """A changed file. Content and mode are None on the side where it does not exist."""

    path: str
    old: bytes | None
    new: bytes | None
    old_mode: str | None
    new_mode: str | None

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @cached_property
    def old_text(self) -> str:
        return as_text(self.old)

    @cached_property
    def new_text(self) -> str:
        return as_text(self.new)

    @cached_property
    def lines(self) -> list[str]:
        return self.new_text.removesuffix("\n").split("\n") if self.new_text else []

    @property
    def added(self) -> frozenset[int]:
        """Return the numbers, from 1, of the lines that the patch wrote."""
        return self._difference[0]

    @property
    def size(self) -> int:
        """Count the lines added and removed."""
        return len(self.added) + self._difference[1]

    def line(self, number: int | None) -> str | None:
        return self.lines[number - 1].strip() if number and number <= len(self.lines) else None

    @cached_property
    def _difference(self) -> tuple[frozenset[int], int]:
        old, new = self.old_text.removesuffix("\n").split("\n") if self.old_text else [], self.lines
        start = len(commonprefix([old, new]))  # noqa: RUF071
        end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
        old, new = old[start : len(old) - end], new[start : len(new) - end]
        if max(len(old), len(new)) > _MOST_LINES_TO_ALIGN:
            known = set(old)
            kept = {index for index, line in enumerate(new) if line in known}
        else:
            blocks = SequenceMatcher(None, old, new).get_matching_blocks()
            kept = {index for block in blocks for index in range(block.b, block.b + block.size)}
        added = frozenset(start + index + 1 for index in range(len(new)) if index not in kept)
        return added, abs(len(old) - len(kept))
