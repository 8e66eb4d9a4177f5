"""New comments, read from a cursor, and only when the issue list shows that there are some."""

from dataclasses import dataclass
from datetime import timedelta

from gateways.github import GitHub
from state.markup import count
from triage.snapshot import Snapshot
from triage.sources.payloads import Json, duplicate_named_in, login, moment, timestamp
from triage.sources.people import can_write

_OVERLAP = timedelta(minutes=2)


@dataclass(frozen=True)
class Comments:
    github: GitHub
    name: str = "comments"

    def read(self, snapshot: Snapshot) -> str:
        cursor = snapshot.ledger.tracker
        if not cursor.comments_unread:
            return "none new"
        if cursor.comments_since:
            items = list(self.github.items("/issues/comments", since=timestamp(cursor.comments_since - _OVERLAP)))
        else:
            items = next(self.github.pages("/issues/comments", sort="created", direction="desc"))
        for item in sorted(items, key=lambda item: item["id"]):
            self._note_duplicate(snapshot, item)
        since = max(
            filter(None, [cursor.comments_since, *(moment(item["updated_at"]) for item in items)]), default=None
        )
        snapshot.ledger = snapshot.ledger.but(tracker=cursor.but(comments_since=since, comments_unread=False))
        return count(len(items), "comment")

    def _note_duplicate(self, snapshot: Snapshot, item: Json) -> None:
        issue = snapshot.issues.get(int(item["issue_url"].rpartition("/")[2]))
        original, author = duplicate_named_in(item), login(item.get("user"))
        if issue and author and original not in (None, issue.duplicate_of) and can_write(self.github, author):
            snapshot.issues = {**snapshot.issues, issue.number: issue.but(duplicate_of=original)}
            snapshot.issues_changed = True
