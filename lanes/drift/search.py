"""Bisect the packages that moved, and then one package's releases."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from lanes.drift.moves import Move, NotKnownError, with_those_taken_along

T = TypeVar("T")
MOST_BLAMED = 5


@dataclass(frozen=True)
class Blame:
    needed: tuple[Move, ...]
    """The check passes once all of these go back, and not with fewer."""
    partners: tuple[Move, ...] = ()
    """Without their new versions, the new versions of `needed` pass."""

    @property
    def moves(self) -> tuple[Move, ...]:
        return (*self.needed, *self.partners)


def blame(moves: Sequence[Move], passes: Callable[[frozenset[Move]], bool]) -> Blame:
    """Find the moves that break the check. `passes` runs it with some undone: it must pass with all, and not none."""
    # One that can go back alone comes before any that takes it along, or that would be blamed in its place.
    ordered = sorted(moves, key=lambda move: (len(with_those_taken_along([move], moves)), move.dependents, move.key))
    needed = fewest(ordered, lambda back: passes(with_those_taken_along(back, moves)))

    def fails_with(new: Sequence[Move]) -> bool:
        return not passes(all_but([*needed, *new], moves))

    if fails_with([]):
        return Blame(tuple(needed))
    others = [move for move in reversed(ordered) if move not in needed]
    return Blame(tuple(needed), tuple(fewest(others, fails_with)))


def all_but(new: Sequence[Move], moves: Sequence[Move]) -> frozenset[Move]:
    """List the moves that can be undone while these stay."""
    return frozenset(move for move in moves if with_those_taken_along([move], moves).isdisjoint(new))


def checks_of(blamed: Blame, moves: Sequence[Move]) -> list[tuple[frozenset[Move], bool]]:
    """List the sets to undo that show each blamed package to matter, and whether the check must then pass."""
    needed, every = blamed.needed, blamed.moves
    checks = [(with_those_taken_along(every, moves), True)]
    checks += [(with_those_taken_along(set(needed) - {move}, moves), False) for move in needed]
    checks += [(all_but([each for each in every if each != move], moves), True) for move in blamed.partners]
    checks += [(all_but(every, moves), False)] if blamed.partners else []
    return list(dict.fromkeys([*checks, (frozenset(), False)]))


def fewest(items: Sequence[T], is_enough: Callable[[Sequence[T]], bool]) -> list[T]:
    """Find items that are enough together, with none to spare. All must be enough, and none must not."""
    found: list[T] = []
    while items:
        if len(found) == MOST_BLAMED:
            raise NotKnownError(f"more than {MOST_BLAMED} packages are involved")
        at = _first(len(items) - 1, lambda last: is_enough([*found, *items[: last + 1]]))  # noqa: B023
        found, items = [items[at], *found], items[:at]
        if items and is_enough(found):
            break
    return found


def first_bad(move: Move, between: Sequence[str], passes: Callable[[str], bool]) -> str:
    return [*between, move.after][_first(len(between), lambda at: not passes(between[at]))]


def _first(last: int, holds: Callable[[int], bool]) -> int:
    """Find the first index at which something holds, given that it holds at `last`."""
    return bisect_left(range(last), True, key=holds)
