"""What a routine's `tools` grant."""

from collections.abc import Iterable
from dataclasses import dataclass

_BY_DEFAULT = ("Read", "Glob", "Grep")
_READING = {*_BY_DEFAULT, "WebFetch", "WebSearch"}
_EDITING = {"Edit", "Write", "NotebookEdit"}


@dataclass(frozen=True)
class Tools:
    rules: tuple[str, ...]
    """In Claude Code's spelling, such as `Bash(git log *)`."""

    @classmethod
    def named(cls, entries: Iterable[str]) -> "Tools":
        return cls(tuple(dict.fromkeys(entries)) or _BY_DEFAULT)

    @property
    def names(self) -> set[str]:
        return {rule.partition("(")[0] for rule in self.rules}

    @property
    def edit_files(self) -> bool:
        return bool(self.names & _EDITING)

    @property
    def only_read(self) -> bool:
        return self.names <= _READING
