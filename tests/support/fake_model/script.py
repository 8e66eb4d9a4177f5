"""The steps that a model can be told to take, one to a reply."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Call:
    tool: str
    input: dict | str


@dataclass(frozen=True)
class Write:
    """Whatever calls the agent needs to put `content` in a file."""

    path: str
    content: str


@dataclass(frozen=True)
class Refuse:
    status: int
    kind: str = "error"
    message: str = "No."


@dataclass(frozen=True)
class Hang:
    """Never answer."""
