"""The result of joining one problem with issues."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    number: int
    why: str
    """A short clause such as "names the test". It may quote outside text, so it is escaped when shown."""
    names_test: bool = False


@dataclass(frozen=True)
class JoinResult:
    joined: tuple[Link, ...] = ()
    """Issues that describe the problem, best first."""
    possibly_same: tuple[int, ...] = ()
    """Up to three issues that only read alike, best first."""
