"""New comments, read from a cursor, and only when the issue list shows that there are some."""

from dataclasses import dataclass, field
from datetime import timedelta

from gateways.github import GitHub
from gateways.secrets import redact
from state.markers import noticed_keys
from state.markup import count
from state.models.command import APPROVE, Command
from triage.evidence import Snapshot
from triage.sources.command_text import commands_in
from triage.sources.payloads import Json, duplicate_named_in, is_bot, login, moment, timestamp
from triage.sources.people import can_write

_OVERLAP = timedelta(minutes=2)


@dataclass(frozen=True)
class Comments:
    github: GitHub
    name: str = "comments"
    _writers: dict[str, bool] = field(default_factory=dict)

    def read(self, snapshot: Snapshot) -> str:
        cursor = snapshot.ledger.tracker
        if not cursor.comments_unread:
            return "none new"
        if start := cursor.comments_since and cursor.comments_since - _OVERLAP:
            items = list(self.github.items("/issues/comments", since=timestamp(start)))
        else:
            items = next(self.github.pages("/issues/comments", sort="created", direction="desc"))
        ours = [item for item in items if noticed_keys(item.get("body"))]
        answered = {
            key
            for item in ours
            if is_bot(item.get("user")) or self._is_writer(item)
            for key in noticed_keys(item["body"])
        }
        commands = {said.id: said for said in snapshot.ledger.commands}
        for item in sorted(items, key=lambda item: item["id"]):
            self._note_duplicate(snapshot, item)
            # An old comment that was edited is not said anew.
            if item not in ours and (not start or (moment(item["created_at"]) or start) >= start):
                for said in self._commands(snapshot, item):
                    is_old = said.id in answered
                    commands.setdefault(said.id, said.but(acknowledged=is_old, is_replay=is_old))
        since = max(
            filter(None, [cursor.comments_since, *(moment(item["updated_at"]) for item in items)]), default=None
        )
        cursor = cursor.but(comments_since=since, comments_unread=False)
        snapshot.ledger = snapshot.ledger.but(tracker=cursor, commands=tuple(commands.values()))
        return count(len(items), "comment")

    def _commands(self, snapshot: Snapshot, item: Json) -> list[Command]:
        found = commands_in(redact(item.get("body") or ""))
        if not found or is_bot(item.get("user")) or not self._is_writer(item):
            return []
        who, at = login(item["user"]) or "", moment(item["created_at"]) or snapshot.now
        return [
            Command(
                id=f"comment:{item['id']}:{place}", verb=verb, words=tuple(words), by=who, at=at, thread=_thread(item)
            )
            for place, (verb, *words) in enumerate(found)
            if verb != APPROVE
        ]

    def _note_duplicate(self, snapshot: Snapshot, item: Json) -> None:
        issue, original = snapshot.issues.get(_thread(item)), duplicate_named_in(item)
        if issue and original not in (None, issue.duplicate_of) and self._is_writer(item):
            snapshot.issues = {**snapshot.issues, issue.number: issue.but(duplicate_of=original)}
            snapshot.issues_changed = True

    def _is_writer(self, item: Json) -> bool:
        """Asked afresh on each run: a command must not ride on last week's permission."""
        author = login(item.get("user"))
        if author and author not in self._writers:
            self._writers[author] = can_write(self.github, author)
        return self._writers.get(author or "", False)


def _thread(item: Json) -> int:
    return int(item["issue_url"].rpartition("/")[2])
