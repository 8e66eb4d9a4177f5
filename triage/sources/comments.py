"""Read new comments for commands and "Duplicate of #N", but only when the issue list shows that there are some."""

from collections.abc import Mapping
from datetime import timedelta

from gateways.github import GitHub
from gateways.secrets import redact
from state.markup import count
from state.models.command import APPROVE, Command
from state.models.issue import Issue
from state.models.ledger import TrackerCursor
from triage.evidence import CommentsRead
from triage.sources.comment_commands import CommentReader, thread_of
from triage.sources.payloads import duplicate_named_in, parse_time

_OVERLAP = timedelta(minutes=2)


def read_comments(github: GitHub, cursor: TrackerCursor, issues: Mapping[int, Issue]) -> CommentsRead:
    """Read the comments since the cursor. Give the cursor and the issues that the issue list returned."""
    if not cursor.comments_unread:
        return CommentsRead("comments", "none new", since=cursor.comments_since)
    start = cursor.comments_since and cursor.comments_since - _OVERLAP
    reader = CommentReader(github, start)
    answered = reader.answered_keys()
    commands = {
        found.key: Command(
            id=found.key,
            verb=found.verb,
            words=tuple(found.words),
            by=found.by,
            at=found.at,
            thread=found.thread,
            acknowledged=found.key in answered,
            is_replay=found.key in answered,
        )
        for found in reader.commands(start, lambda command: command.verb != APPROVE, clean=redact)
    }
    duplicate_of: dict[int, int] = {}
    for comment in reader.comments:
        issue, original = issues.get(thread_of(comment)), duplicate_named_in(comment)
        if issue is None or original is None or original == duplicate_of.get(issue.number, issue.duplicate_of):
            continue
        if reader.is_by_writer(comment):
            duplicate_of[issue.number] = original
    updates = (parse_time(comment["updated_at"]) for comment in reader.comments)
    return CommentsRead(
        "comments",
        count(len(reader.comments), "comment"),
        since=max(filter(None, [cursor.comments_since, *updates]), default=None),
        commands=tuple(commands.values()),
        duplicate_of=duplicate_of,
    )
