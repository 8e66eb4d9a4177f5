"""What a set-up's commands did, and which of them other files would need again."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Generic, Self, TypeVar

Files = Mapping[str, str]
"""Each file's mode and id, by path."""
Details = TypeVar("Details")
"""What else a kind of set-up keeps about each command."""

_DEPENDENCY_FILE = re.compile(
    r"(?:^|/)(?:(?:requirements|constraints)[^/]*(?:/[^/]+)?\.(?:txt|in)|[^/]*[-_]requirements\.txt|[^/]+\.lock"
    r"|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|tox\.(?:ini|toml)|noxfile\.py|\.pre-commit-config\.yaml|\.gitmodules"
    r"|package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|go\.(?:mod|sum|work)|Cargo\.toml"
    r"|pom\.xml|[^/]+\.gradle(?:\.kts)?|libs\.versions\.toml|Gemfile|[^/]+\.gemspec)$"
)
_SUBMODULE_MODE = "160000"


@dataclass(frozen=True)
class CommandRecord(Generic[Details]):
    script: str
    read: frozenset[str]
    """The files and folders that it read."""
    details: Details
    rewrote_files: bool = False


@dataclass(frozen=True)
class SetUpRecord(Generic[Details]):
    files: Files
    """As they were before set-up."""
    commands: tuple[CommandRecord[Details], ...]
    rewritten: Files = field(default_factory=dict)
    """The tracked files that set-up changed, as it left them."""

    def as_before_set_up(self, files: Files) -> Files:
        """Undo, in a list of files, this set-up's own changes."""
        own = {name for name, blob in self.rewritten.items() if files.get(name) == blob and name in self.files}
        return {**files, **{name: self.files[name] for name in own}}

    def changed(self, files: Files) -> set[str]:
        return {name for name in files.keys() | self.files.keys() if files.get(name) != self.files.get(name)}

    def changed_and_read(self, files: Files) -> set[str]:
        changed = self.changed(files)
        return {name for command in self.commands for name in command.read & changed}

    def first_outdated(self, files: Files) -> int:
        """Count the commands before the first that these files could make end otherwise."""
        touched = self._touched(files)
        # A test such as `[ -f extra.cfg ]` reads nothing.
        names = {PurePosixPath(name).name for name in files.keys() ^ self.files.keys()}

        def is_outdated(each: CommandRecord[Details]) -> bool:
            is_named = any(name in each.script for name in names)
            return each.rewrote_files or bool(each.read & touched) or is_named

        return next((at for at, each in enumerate(self.commands) if is_outdated(each)), len(self.commands))

    def missed_a_change(self, files: Files, again: Sequence[CommandRecord[Details]]) -> bool:
        """Tell whether a command that ran again left unread a changed file or folder that it had read before."""
        touched = self._touched(files)
        return any((before.read & touched) - now.read for before, now in zip(self.commands, again, strict=True))

    def with_reads_of(self, earlier: Self) -> Self:
        """Add what the same commands read before, since at a second run they skip what has not changed."""
        pairs = zip(self.commands, earlier.commands, strict=True)
        return replace(self, commands=tuple(replace(now, read=now.read | before.read) for now, before in pairs))

    def _touched(self, files: Files) -> set[str]:
        come_or_gone = files.keys() ^ self.files.keys()
        return self.changed(files) | {folder for name in come_or_gone for folder in self._listings_with(name)}

    def _listings_with(self, name: str) -> list[str]:
        """List the folders whose entries change as this file comes or goes."""
        folders = []
        for folder in map(str, PurePosixPath(name).parents):
            folders.append(folder)
            if any(other.startswith(f"{folder}/") for other in self.files):
                break
        return folders


def tracks_any(files: Files, made: Iterable[str]) -> bool:
    """Tell whether the files now include something that a set-up made, or lie in a folder that it made."""
    names = {name for name, blob in files.items() if not blob.startswith(_SUBMODULE_MODE)}
    return not (names | {str(folder) for name in names for folder in PurePosixPath(name).parents}).isdisjoint(made)


def dependencies_of(files: Files) -> frozenset[tuple[str, str]]:
    """Return what decides the packages that set-up installs."""
    return frozenset(
        (name, blob)
        for name, blob in files.items()
        if blob.startswith(_SUBMODULE_MODE) or _DEPENDENCY_FILE.search(name)
    )
