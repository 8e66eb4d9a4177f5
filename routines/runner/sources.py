"""Read a routine's sources, each from its own checkpoint, and keep the items that are new."""

import json
from dataclasses import dataclass, field
from typing import Any

from gateways.clock import Deadline
from gateways.files import decode
from gateways.message import Message
from gateways.secrets import without_known_secrets
from routines.runner.inputs import DEEPEST, BodyInput, is_too_deep
from routines.runner.outbox import MOST_OUTPUT_BYTES
from routines.runner.shell import Shell
from state.config.routine import Routine
from state.markup import count
from state.models.base import short_digest
from state.models.run_record import Progress, SourceStatus

LONGEST_CHECKPOINT = 4096
_FORMAT = 'Make it print one JSON object: {"items": [{"id": ...}], "checkpoint": ...}.'

Item = dict[str, Any]


class _UnreadableError(Exception):
    pass


@dataclass
class NewItems:
    handled: frozenset[str]
    statuses: list[SourceStatus] = field(default_factory=list)
    checkpoints: dict[str, str] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    new: dict[str, Item] = field(default_factory=dict)
    known: list[str] = field(default_factory=list)

    def add(self, source: str, item: Item) -> bool:
        """Add an item, unless an earlier run handled it. One without an id is always new."""
        # A digest is stored in place of the id, which can itself be private.
        key = None if item.get("id") in (None, "") else short_digest(_as_text(item["id"]))
        if key is not None and key in self.handled:
            self.known.append(key)
            return False
        if key is not None and (first := self.new.get(key)):
            first.update(item | first, sources=list(dict.fromkeys([*first["sources"], source])))
            return True
        self.items.append(item | {"sources": [source]})
        if key is not None:
            self.new[key] = self.items[-1]
        return True


def read_sources(routine: Routine, progress: Progress, shell: Shell, inputs: BodyInput, deadline: Deadline) -> NewItems:
    found = NewItems(frozenset(progress.handled))
    share = routine.timeout / (len(routine.sources) + 1)
    for name, source in routine.sources.items():
        role, seconds = f"Source `{name}`", min(source.timeout or share, deadline.remaining)
        done = shell.run(role, source.run, inputs, seconds, CHECKPOINT=progress.checkpoints.get(name, ""))
        try:
            if done.code:
                raise _UnreadableError(shell.why_failed(role, done))
            items, checkpoint = _parse(role, done.stdout, shell.secrets)
        except _UnreadableError as error:
            found.statuses.append(SourceStatus(name=name, status="failed", detail=error.args[0]))
            continue
        new = sum(found.add(name, item) for item in items)
        found.statuses.append(SourceStatus(name=name, status="ok", detail=count(new, "new item")))
        if checkpoint is not None:
            found.checkpoints[name] = checkpoint
    return found


def _parse(role: str, printed: bytes, secrets: tuple[str, ...]) -> tuple[list[Item], str | None]:
    if len(printed) > MOST_OUTPUT_BYTES:
        raise _UnreadableError(f"{role} printed over {MOST_OUTPUT_BYTES >> 20} MB. Make it give less at a time.")
    try:
        reply = json.loads(decode(printed))
    except (ValueError, RecursionError):
        raise _UnreadableError(Message(f"{role} did not print JSON. {_FORMAT}")) from None
    if is_too_deep(reply):
        raise _UnreadableError(f"{role} printed JSON that nests over {DEEPEST} deep. Make it flatter.")
    if not isinstance(reply, dict) or not isinstance(reply.get("items"), list):
        raise _UnreadableError(Message(f"{role} printed no list of `items`. {_FORMAT}"))
    items = [item if isinstance(item, dict) else {"value": item} for item in reply["items"]]
    if reply.get("checkpoint") is None:
        return items, None
    checkpoint = _as_text(reply["checkpoint"])
    if len(checkpoint) > LONGEST_CHECKPOINT or "\0" in checkpoint:
        raise _UnreadableError(
            f"{role} gave a checkpoint that is not text of at most {LONGEST_CHECKPOINT:,} characters."
        )
    if without_known_secrets(checkpoint, secrets) != checkpoint:
        raise _UnreadableError(f"{role} put a secret in its checkpoint, which is stored. Leave it out.")
    return items, checkpoint


def _as_text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.encode(errors="backslashreplace").decode()
