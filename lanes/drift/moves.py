"""Packages whose installed version is not the one that the last green run had."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from gateways.errors import DawnpatrolError


class NotKnownError(DawnpatrolError):
    """The search cannot go on. Its message is the reason, as a clause."""


@dataclass(frozen=True)
class Move:
    registry: str
    name: str
    before: str
    after: str
    """As set-up installs it here."""
    place: str = ""
    """Tells apart copies of one package."""
    takes_along: frozenset[str] = field(default=frozenset(), compare=False)
    """The keys of the moves that must be undone with it, for the packages' requirements to hold."""
    dependents: int = field(default=0, compare=False)
    """How many of the other moved packages require it."""

    @property
    def key(self) -> str:
        return f"{self.place}:{self.name}"


Release = tuple[str, str, str]
"""A registry, a name and a version."""


@dataclass(frozen=True)
class GreenVersions:
    """What is known of the last green run's packages."""

    named: Sequence[Release] = ()
    """Outside text."""
    at: datetime | None = None
    is_by_date: bool = False
    """Packages that are not named go back to `at` too."""
    only: Collection[Release] | None = None
    """The installed releases that may go back, if not all may."""

    def allows(self, release: Release) -> bool:
        return self.only is None or release in self.only


class Packages(Protocol):
    """The packages that set-up installed in one place."""

    left_out: list[str]
    """The green versions that the registry does not offer, in words."""

    def installed(self) -> set[Release]:
        """List them as set-up left them."""

    def moves(self, green: GreenVersions) -> list[Move]:
        """List those that moved. It may leave any of their versions installed."""

    def put(self, versions: Mapping[Move, str]) -> None:
        """Install these versions, and all else as set-up left it."""

    def is_as_put(self) -> bool:
        """Tell whether the last `put` still holds."""

    def releases_between(self, move: Move) -> list[str]:
        """List the releases after `before` and before `after`, oldest first."""


def with_those_taken_along(chosen: Iterable[Move], moves: Sequence[Move]) -> frozenset[Move]:
    by_key = {move.key: move for move in moves}
    found, pending = set(), list(chosen)
    while pending:
        if (move := pending.pop()) not in found:
            found.add(move)
            pending += [by_key[key] for key in move.takes_along if key in by_key]
    return frozenset(found)
