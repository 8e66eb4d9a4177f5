"""The versions that one log shows: of packages, actions, toolchains and images."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from gateways.secrets import redact

Kind = Literal["package", "action", "toolchain", "image"]
Coverage = Literal["whole", "growing", "partial"]
"""How a tool lists packages: all at once; one by one, so a failure cuts the list short; or only what it fetched."""

RUNNER = "runner"
"""The name of the hosted runner's image, whose version is written `ubuntu-24.04/20260301.1`."""
MOST_NAMES = 20_000
_MOST_VERSIONS = 20
_WORD = r"[A-Za-z0-9][\w.-]*"
_NAMES = {
    "pypi": _WORD,
    "npm": rf"(?:@{_WORD}/)?{_WORD}",
    "crates": _WORD,
    "rubygems": _WORD,
    "go": r"[a-z0-9][\w.-]*(?:/\w[\w.~-]*)*",
    "apt": r"[a-z0-9][a-z0-9+.-]*",
    "": r"[A-Za-z0-9][\w./:-]*",
}
_PACKAGE_VERSION, _OTHER_VERSION = r"v?\d[\w.+!:~-]*", r"[A-Za-z0-9][\w.+/-]*"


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
        if entry := self._entry(key, version, listing, coverage):
            entry.coverage = coverage if entry.coverage == "partial" else entry.coverage
            if (is_new_copy or version not in entry.versions) and len(entry.versions) < _MOST_VERSIONS:
                entry.versions.append(version)

    def remove(self, key: Key, version: str, listing: int) -> None:
        if entry := self._entry(key, version, listing, "partial"):
            if version in entry.versions:
                entry.versions.remove(version)
            elif not entry.versions:
                entry.replaced = entry.replaced or version

    def _entry(self, key: Key, version: str, listing: int, coverage: Coverage) -> Entry | None:
        if not is_well_formed(key.registry, key.name, version):
            return None
        key = key._replace(name=normal_name(key.registry, key.name))
        if key not in self.entries and len(self.entries) >= MOST_NAMES:
            self.is_sampled = True
            return None
        return self.entries.setdefault(key, Entry(listing, coverage))


def normal_name(registry: str, name: str) -> str:
    """Spell a name as its registry does, since Python's installers differ in case and punctuation."""
    return re.sub(r"[-_.]+", "-", name).lower() if registry == "pypi" else name


def is_well_formed(registry: str, name: str, version: str) -> bool:
    """Say whether a name and version have their registry's form, and so can be no option, path, URL or secret."""
    return (
        len(name) <= 214
        and len(version) <= 100
        and bool(re.fullmatch(_NAMES[registry], name, re.ASCII))
        and bool(re.fullmatch(_PACKAGE_VERSION if registry else _OTHER_VERSION, version, re.ASCII))
        and redact(both := f"{name} {version}") == both
    )
