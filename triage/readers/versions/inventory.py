"""The versions that one log shows: of packages, actions, toolchains and images."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["package", "action", "toolchain", "image"]
Coverage = Literal["whole", "growing", "partial"]
"""How a tool lists packages: all at once; one by one, so a failure cuts the list short; or only what it fetched."""

RUNNER = "runner"
"""The name of the hosted runner's image, whose version is written `ubuntu-24.04/20260301.1`."""
MOST_NAMES = 20_000
_MOST_VERSIONS = 20


class Key(NamedTuple):
    kind: Kind
    registry: str
    name: str
    environment: str
    """The tox or nox environment, or empty."""


@dataclass
class Entry:
    listing: int
    """The list in which the log first named it."""
    coverage: Coverage
    versions: list[str] = field(default_factory=list)
    """One for each copy that is still installed."""
    replaced: str | None = None
    """A version that was there before the job installed any, as in a cached environment."""


@dataclass
class Inventory:
    entries: dict[Key, Entry] = field(default_factory=dict)
    own: set[tuple[str, str]] = field(default_factory=set)
    """The registry and name of each package that was built from the checkout."""
    is_sampled: bool = False
    """Part of the log was not read."""

    @property
    def is_empty(self) -> bool:
        return not any(entry.versions for entry in self.entries.values())

    def add(self, key: Key, version: str, listing: int, coverage: Coverage, *, is_new_copy: bool) -> None:
        if entry := self._entry(key, listing, coverage):
            entry.coverage = coverage if entry.coverage == "partial" else entry.coverage
            if (is_new_copy or version not in entry.versions) and len(entry.versions) < _MOST_VERSIONS:
                entry.versions.append(version)

    def remove(self, key: Key, version: str, listing: int) -> None:
        if entry := self._entry(key, listing, "partial"):
            if version in entry.versions:
                entry.versions.remove(version)
            elif not entry.versions:
                entry.replaced = entry.replaced or version

    def _entry(self, key: Key, listing: int, coverage: Coverage) -> Entry | None:
        if key not in self.entries and len(self.entries) >= MOST_NAMES:
            self.is_sampled = True
            return None
        return self.entries.setdefault(key, Entry(listing, coverage))
