"""Read writers' `/dawnpatrol` commands from comments, for triage and for approvals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial

from gateways.github import GitHub, Json
from state.markers import noticed_keys
from state.models.command import APPROVE
from triage.sources.command_text import command_lines, words_of
from triage.sources.payloads import is_bot, login, parse_time, timestamp
from triage.sources.people import can_write


@dataclass(frozen=True)
class CommentCommand:
    key: str
    """Names this command in the marker of our reply."""
    verb: str
    words: list[str]
    by: str
    at: datetime
    thread: int
    is_edited: bool
    line: str = ""
    """As it was typed. `words` are cut and stripped of punctuation."""


class CommentReader:
    """One look at the repository's comments. Make a new one each time, so that no old permission is trusted."""

    def __init__(self, github: GitHub, since: datetime | None) -> None:
        """List the comments that changed since then, or else the newest page."""
        if since:
            items = list(github.items("/issues/comments", since=timestamp(since)))
        else:
            items = next(github.pages("/issues/comments", sort="created", direction="desc"))
        self.comments: Sequence[Json] = sorted(items, key=lambda item: item["id"])
        self._can_write = cache(partial(can_write, github))

    def is_by_writer(self, comment: Json) -> bool:
        author = login(comment.get("user"))
        return bool(author) and self._can_write(author)

    def answered_keys(self, prefix: str = "") -> set[str]:
        """Collect the keys in our own replies. Anyone can type a marker, so only a bot's or a writer's counts."""
        return {
            key
            for comment in self.comments
            for key in noticed_keys(comment.get("body"))
            if key.startswith(prefix) and (is_bot(comment.get("user")) or self.is_by_writer(comment))
        }

    def commands(
        self, since: datetime | None, wanted: Callable[[CommentCommand], bool], clean: Callable[[str], str] = str
    ) -> Iterator[CommentCommand]:
        """Yield the wanted commands that writers posted since then, oldest first. `clean` is applied to each body."""
        for comment in self.comments:
            body, by, at = comment.get("body") or "", login(comment.get("user")), parse_time(comment["created_at"])
            # An edit does not make an old comment new. With a person's token, our replies are a writer's comments too.
            if not by or not at or (since and at < since) or is_bot(comment["user"]) or noticed_keys(body):
                continue
            is_edited = comment["updated_at"] != comment["created_at"]
            for place, line in enumerate(command_lines(clean(body))):
                verb, *words = words_of(line)
                key = f"{APPROVE if verb == APPROVE else 'comment'}:{comment['id']}:{place}"
                command = CommentCommand(key, verb, words, by, at, thread_of(comment), is_edited, line)
                if wanted(command) and self.is_by_writer(comment):
                    yield command


def thread_of(comment: Json) -> int:
    return int(comment["issue_url"].rpartition("/")[2])
