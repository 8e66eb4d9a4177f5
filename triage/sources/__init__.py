"""The sources of evidence. Each returns a `SourceResult` and changes nothing. One that fails stops no other."""

import logging
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Protocol, TypeVar

from gateways.errors import DawnpatrolError, UsageError
from state.markup import count, one_line
from state.models.triage_state import TriageState
from triage.evidence import SourceResult

log = logging.getLogger(__name__)
_MOST_NOTICES = 3
_T = TypeVar("_T")
_R = TypeVar("_R", bound=SourceResult)


class Source(Protocol):
    """A source that needs no other source's result."""

    @property
    def name(self) -> str: ...

    def read(self, stored: TriageState, now: datetime) -> SourceResult: ...


def read_source(name: str, read: Callable[[], _R]) -> _R | SourceResult:
    """Call `read`. If it fails, return a failed `SourceResult` with no facts and no cursor."""
    try:
        return read()
    except DawnpatrolError as error:
        return SourceResult(name, _message_unless_fatal(error), status="failed")


def until_failure(steps: Iterable[_T]) -> tuple[list[_T], str]:
    """Collect results until a step fails. Return them with the error's message, which is empty if none failed."""
    finished = []
    try:
        for result in steps:
            finished.append(result)
    except DawnpatrolError as error:
        return finished, _message_unless_fatal(error)
    return finished, ""


def _message_unless_fatal(error: DawnpatrolError) -> str:
    # With wrong usage or a bad token, every other source would fail too.
    if isinstance(error, UsageError) or getattr(error, "status", None) == 401:
        raise error
    return error.message


def with_notices(summary: str, notices: Iterable[str]) -> str:
    """Log what was cut or left unread, and append it to the summary for the run's record."""
    shown = list(dict.fromkeys(map(one_line, notices)))
    if more := len(shown[_MOST_NOTICES:]):
        shown[_MOST_NOTICES:] = [f"And {count(more, 'more notice')}."]
    for notice in shown:
        log.warning("%s", notice)
    return "; ".join([summary, *shown])
