"""Read a routine's sources, each from its own checkpoint, and keep the items that are new."""

import json
from dataclasses import dataclass, field

from gateways.clock import Deadline
from gateways.files import decode
from gateways.message import Message
from gateways.secrets import without_known_secrets
from routines.runner.inputs import DEEPEST, BodyInput, Item, RunInput, SourceReply, is_too_deep
from routines.runner.outbox import MOST_OUTPUT_BYTES
from routines.runner.shell import Shell
from routines.runner.strangers import reply_for
from state.config.routine import Routine, RoutineSource
from state.markup import count
from state.models.base import short_digest
from state.models.run_record import SHARED, SourceStatus

LONGEST_CHECKPOINT = 4096
_FORMAT = 'Make it print a JSON array of items, or one object: {"items": [{"id": ...}], "checkpoint": ...}.'


class _UnreadableError(Exception):
    pass


@dataclass
class NewItems:
    handled: frozenset[str]
    statuses: list[SourceStatus] = field(default_factory=list)
    checkpoints: dict[str, str] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    new_ids: dict[str, None] = field(default_factory=dict)
    known: list[str] = field(default_factory=list)
    _by_id: dict[str, Item] = field(default_factory=dict)
    _keys: dict[str, dict[str, None]] = field(default_factory=dict)

    def keys_of(self, item: Item) -> tuple[str, ...]:
        """Return those of `new_ids` that stand for a new item with an id."""
        return tuple(self._keys[as_text(item["id"])])

    def take(self, name: str, source: RoutineSource, reply: SourceReply) -> None:
        """Add what a source gave, or note that it failed."""
        if reply.error:
            self.statuses.append(SourceStatus(name=name, status="failed", detail=reply.error))
            return
        new = sum(self._add(name, source, item, reply.versions) for item in reply.items)
        detail = count(new, "new item") + (", and more for the next run" if reply.has_more else "")
        self.statuses.append(
            SourceStatus(name=name, status="ok", detail=f"{detail}. {reply.note}" if reply.note else detail)
        )
        self.known += reply.known
        if reply.checkpoint is not None:
            self.checkpoints[checkpoint_name(name, source)] = reply.checkpoint

    def _add(self, name: str, source: RoutineSource, item: Item, versions: dict[str, tuple[str, ...]]) -> bool:
        """Add an item, unless an earlier run handled it. One without an id is always new."""
        if item.get("id") in (None, ""):
            self.items.append(item | {"sources": [name]})
            return True
        item_id = as_text(item["id"])
        key, *others = (handled_key(source, item_id, version) for version in versions.get(item_id, ("",)))
        if key in self.handled:
            self.known.append(key)
            return False
        keys = dict.fromkeys(each for each in (key, *others) if each not in self.handled)
        self.new_ids |= keys
        self._keys.setdefault(item_id, {}).update(keys)
        if first := self._by_id.get(item_id):
            first.update(item | first, sources=list(dict.fromkeys([*first["sources"], name])))
        else:
            self.items.append(self._by_id.setdefault(item_id, item | {"sources": [name]}))
        return True


def checkpoint_name(name: str, source: RoutineSource) -> str:
    return SHARED + source.checkpoint if source.checkpoint else name


def handled_key(source: RoutineSource, item_id: str, version: str) -> str:
    """Return the digest that is stored for a handled item. Its id can itself be private."""
    text = f"{item_id}\0{version}" if version else item_id
    return SHARED + short_digest(f"{source.checkpoint}\0{text}") if source.checkpoint else short_digest(text)


def read_sources(
    routine: Routine, run_input: RunInput, shell: Shell, inputs: BodyInput, deadline: Deadline
) -> NewItems:
    found = NewItems(frozenset(run_input.progress.handled))
    share = routine.timeout / (sum(source.run is not None for source in routine.sources.values()) + 1)
    for name, source in routine.sources.items():
        role, seconds = f"Source `{name}`", min(source.timeout or share, deadline.remaining)
        if source.run is None:
            unread = SourceReply(error=f"{role} was added after the run began. Run it again.")
            found.take(name, source, run_input.from_github.get(name, unread))
            continue
        checkpoint = run_input.progress.checkpoints.get(checkpoint_name(name, source), "")
        done = shell.run(role, source.run, inputs, seconds, most_stdout=MOST_OUTPUT_BYTES, CHECKPOINT=checkpoint)
        try:
            if done.code:
                raise _UnreadableError(shell.why_failed(role, done))
            reply = reply_for(run_input.editor, _parse(role, done.stdout, shell.secrets))
        except _UnreadableError as error:
            reply = SourceReply(error=error.args[0])
        found.take(name, source, reply)
    return found


def _parse(role: str, printed: bytes, secrets: tuple[str, ...]) -> SourceReply:
    if len(printed) > MOST_OUTPUT_BYTES:
        raise _UnreadableError(f"{role} printed over {MOST_OUTPUT_BYTES >> 20} MB. Make it give less at a time.")
    try:
        reply = json.loads(decode(printed))
    except (ValueError, RecursionError):
        raise _UnreadableError(Message(f"{role} did not print JSON. {_FORMAT}")) from None
    reply = {"items": reply} if isinstance(reply, list) else reply
    if is_too_deep(reply):
        raise _UnreadableError(f"{role} printed JSON that nests over {DEEPEST} deep. Make it flatter.")
    if not isinstance(reply, dict) or not isinstance(reply.get("items"), list):
        raise _UnreadableError(Message(f"{role} printed no list of `items`. {_FORMAT}"))
    items = tuple(item if isinstance(item, dict) else {"value": item} for item in reply["items"])
    if reply.get("checkpoint") is None:
        return SourceReply(items=items)
    checkpoint = as_text(reply["checkpoint"])
    if len(checkpoint) > LONGEST_CHECKPOINT or "\0" in checkpoint:
        raise _UnreadableError(
            f"{role} gave a checkpoint that is not text of at most {LONGEST_CHECKPOINT:,} characters."
        )
    if without_known_secrets(checkpoint, secrets) != checkpoint:
        raise _UnreadableError(f"{role} put a secret in its checkpoint, which is stored. Leave it out.")
    return SourceReply(items=items, checkpoint=checkpoint)


def as_text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, sort_keys=True)
    return text.encode(errors="backslashreplace").decode()
