"""What a maintainer told us to do, with who and when."""

from state.markup import code
from state.models.base import Model, Moment

VERBS = ("go", "retry", "snooze", "ignore", "join", "split", "pause", "resume")
APPROVE = "approve"
"""A command for routines, which triage ignores."""


class Command(Model):
    id: str
    verb: str
    words: tuple[str, ...] = ()
    by: str
    at: Moment
    thread: int | None = None
    """The issue or pull request on which it was posted; None for the terminal."""
    reply: str = ""
    """What came of it. Empty until it has been applied."""
    refused: bool = False
    acknowledged: bool = False
    is_replay: bool = False
    """It was answered before the ledger was lost, so it may wake a finding but must not spend again."""

    def describe(self) -> str:
        return f"{code(' '.join([self.verb, *self.words]), 80)} by {code(self.by)}, {self.at:%Y-%m-%d %H:%M} UTC"
