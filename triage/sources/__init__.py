"""Where the evidence comes from. A source that cannot be read is named, and stops no other."""

import logging
from collections.abc import Iterable
from typing import Protocol

from gateways.errors import DawnpatrolError, UsageError
from state.markup import count, one_line
from state.models.run_record import SourceStatus
from triage.evidence import Snapshot

log = logging.getLogger(__name__)
_MOST_NOTICES = 3


class Source(Protocol):
    @property
    def name(self) -> str: ...

    def read(self, snapshot: Snapshot) -> str:
        """Add to the snapshot, and say in a few words what was read."""


def with_notices(summary: str, notices: Iterable[str]) -> str:
    """What was cut or left unread is said now, and kept in the run's record."""
    shown = list(dict.fromkeys(map(one_line, notices)))
    if more := len(shown[_MOST_NOTICES:]):
        shown[_MOST_NOTICES:] = [f"And {count(more, 'more notice')}."]
    for notice in shown:
        log.warning("%s", notice)
    return "; ".join([summary, *shown])


def read_source(source: Source, snapshot: Snapshot) -> None:
    try:
        status = SourceStatus(name=source.name, status="ok", detail=source.read(snapshot))
    except DawnpatrolError as error:
        # With wrong usage or a bad token, no other source would fare better.
        if isinstance(error, UsageError) or getattr(error, "status", None) == 401:
            raise
        status = SourceStatus(name=source.name, status="failed", detail=str(error))
    if status.status == "failed" or all(known.name != source.name for known in snapshot.sources):
        snapshot.sources = [*(known for known in snapshot.sources if known.name != source.name), status]
