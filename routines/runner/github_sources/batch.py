"""The items that one `github` source gives to one run. What does not fit waits for the next run."""

import json
from datetime import datetime, timedelta

from routines.runner.inputs import Item, SourceReply
from routines.runner.sources import handled_key
from state.config.routine import RoutineSource
from state.models.base import short_digest
from triage.sources.payloads import parse_time, timestamp

MOST_ITEMS = 100
MOST_CHARACTERS = 200_000
"""For all of a routine's `github` sources. It is half of what a brief may hold."""
_FIRST_LOOKBACK = timedelta(days=7)


class Batch:
    """Its checkpoint is a time, and for commits also the last commit."""

    def __init__(
        self, source: RoutineSource, handled: frozenset[str], checkpoint: str, now: datetime, characters: int
    ) -> None:
        self.source, self.now, self._handled, self._room = source, now, handled, characters
        when, _, self.commit = checkpoint.partition(" ")
        # What a command left under the same name is no checkpoint of ours.
        self.since = parse_time(when) or (now - _FIRST_LOOKBACK).replace(microsecond=0)
        self.has_more = False
        self.items: dict[str, Item] = {}
        self._versions: dict[str, tuple[str, ...]] = {}
        self._known: list[str] = []

    def wants(self, state: str) -> bool:
        return not self.source.state or state in self.source.state

    def is_handled(self, item_id: str, version: str) -> bool:
        """Tell whether an earlier run had this version. Asking keeps it from being forgotten."""
        key = handled_key(self.source, item_id, version)
        if key in self._handled:
            self._known.append(key)
        return key in self._handled

    def offer(self, item: Item, version: str = "", *also: str) -> bool:
        """Add an item unless it was handled. False if there is no room. The versions `also` count as handled too."""
        if self.is_handled(item["id"], version):
            return True
        self._room -= len(json.dumps(item, ensure_ascii=False))
        if self.items and (self._room < 0 or len(self.items) >= MOST_ITEMS):
            self.has_more = True
            return False
        self.items[item["id"]], self._versions[item["id"]] = item, (version, *also)
        return True

    def reply(self) -> SourceReply:
        return SourceReply(
            items=tuple(self.items.values()),
            versions=self._versions,
            known=tuple(self._known),
            checkpoint=f"{timestamp(self.since)} {self.commit}".strip(),
            has_more=self.has_more,
        )


def version_of(*facts: object) -> str:
    return short_digest(json.dumps(facts, default=str))
