"""What the rules write to while a log is read, and what they remember from line to line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from packaging.utils import canonicalize_name

from triage.readers.versions.forms import is_well_formed
from triage.readers.versions.inventory import MOST_NAMES, Coverage, Inventory, Key, Kind


@dataclass
class Collector:
    inventory: Inventory = field(default_factory=Inventory)
    environment: str = ""
    heading: str = ""
    """What the lines that follow are, where their own form does not say. A blank line ends it."""
    subject: str = ""
    """What the heading named."""
    seen_in_step: set[str] = field(default_factory=set)
    """Facts that a rule noted for a later line of the step."""
    _listing: int = 0
    _held: dict[str, dict[str, str]] = field(default_factory=dict)

    def package(
        self, registry: str, name: str, version: str, coverage: Coverage = "partial", *, is_new_copy: bool = False
    ) -> None:
        """Note a package. `is_new_copy` says that this line installed it, and does not only name it again."""
        if is_well_formed(registry, name, version):
            self.inventory.add(self._key(registry, name), version, self._listing, coverage, is_new_copy=is_new_copy)

    def uninstalled(self, registry: str, name: str, version: str) -> None:
        if is_well_formed(registry, name, version):
            self.inventory.remove(self._key(registry, name), version, self._listing)

    def own(self, registry: str, name: str) -> None:
        if len(self.inventory.own) < MOST_NAMES:
            self.inventory.own.add((registry, self._key(registry, name).name))

    def tool(self, kind: Kind, name: str, version: str) -> None:
        if is_well_formed("", name, version):
            key = Key(kind, "", name, self.environment)
            self.inventory.add(key, version, self._listing, "partial", is_new_copy=False)

    def hold(self, group: str, name: str, version: str) -> None:
        """Keep a package aside until a later line of the step shows what the line meant."""
        if len(held := self._held.setdefault(group, {})) < MOST_NAMES:
            held[name] = version

    def take(self, group: str) -> dict[str, str]:
        return self._held.pop(group, {})

    def start_listing(self, heading: str = "", subject: str = "") -> None:
        self._listing += 1
        self.heading, self.subject = heading, subject

    def cut_listing(self) -> None:
        """Note that the log ends inside a list, which may have gone on."""
        for entry in self.inventory.entries.values():
            if (entry.listing, entry.coverage) == (self._listing, "whole"):
                entry.coverage = "growing"

    def start_step(self) -> None:
        self.start_listing()
        self.environment, self.seen_in_step, self._held = "", set(), {}

    def _key(self, registry: str, name: str) -> Key:
        return Key("package", registry, canonicalize_name(name) if registry == "pypi" else name, self.environment)


Handler = Callable[[Collector, re.Match[str]], None]
Rule = tuple[str, Handler]
"""An expression for the start of a line without its indent, and what to do with a match. Its groups have no names."""
