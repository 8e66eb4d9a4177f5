"""Issues or pull requests that changed since the checkpoint, oldest change first. One list of GitHub's has both."""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import cache, partial
from itertools import takewhile

from gateways.github import PAGE_SIZE, GitHub, Json
from routines.runner.github_sources.batch import Batch, version_of
from routines.runner.inputs import Item
from state.markers import has_marker, is_inbox_body, is_output_body
from triage.sources.command_text import commands_in
from triage.sources.payloads import body_text, is_bot, issue_from, login, parse_time, timestamp
from triage.sources.people import ACTIONS_BOT, can_write

MOST_REQUESTS = 150
"""Of the 1,000 an hour that all of a repository's workflows share."""
_OVERLAP = timedelta(minutes=2)
"""A change can show in the list after a later one."""
_SECOND = timedelta(seconds=1)
_MOST_COMMENTS, _LONGEST_COMMENT = 5, 2000


def read_issues(batch: Batch, github: GitHub, bots: Collection[str]) -> None:
    reader, start, before = _Reader(batch, github, bots), batch.since, github.requests_made
    for listed in _changed(github, start - _OVERLAP, batch.source.labels):
        # Only a run that has got somewhere may stop, or the next would stop at the same place.
        if github.requests_made - before >= MOST_REQUESTS and (batch.items or batch.since > start):
            batch.has_more = True
            return
        if not reader.offer(listed):
            return
        batch.since = max(batch.since, _updated(listed))


def _changed(github: GitHub, since: datetime, labels: tuple[str, ...]) -> Iterator[Json]:
    """List the changes. Each page is asked for by time: one item that changes meanwhile would shift numbered pages."""
    query = {"state": "all", "sort": "updated", "direction": "asc"}
    if plain := [label for label in labels if "," not in label]:
        query["labels"] = ",".join(plain)
    seen = set()
    while True:
        for page in github.pages("/issues", since=timestamp(since), **query):
            for listed in page:
                if (version := _version(listed)) not in seen:
                    seen.add(version)
                    yield listed
            if len(page) == PAGE_SIZE and (following := _updated(page[-1]) - _SECOND) > since:
                since = following
                break
        else:
            return


def _heads(github: GitHub, since: datetime) -> dict[int, str]:
    """Return the commit of each open pull request that changed. The list of issues does not have it."""
    pulls = github.items("/pulls", state="open", sort="updated", direction="desc")
    return {pull["number"]: pull["head"]["sha"] for pull in takewhile(lambda pull: _updated(pull) >= since, pulls)}


class _Reader:
    def __init__(self, batch: Batch, github: GitHub, bots: Collection[str]) -> None:
        self._batch, self._github, self._bots = batch, github, {ACTIONS_BOT, *bots}
        self._can_write = cache(partial(can_write, github))
        self._heads = cache(partial(_heads, github, batch.since - _OVERLAP))

    def offer(self, listed: Json) -> bool:
        """Offer a listed item to the batch, if someone other than us changed it. False if there is no room."""
        batch, item_id = self._batch, _id(listed)
        if not self._is_selected(listed) or batch.is_handled(item_id, _version(listed)) or self._is_ours(listed):
            return True
        comments = self._last_comments(listed)
        theirs = [comment for comment in comments if not self._is_our_comment(comment)]
        head = self._heads().get(listed["number"]) if "pull_request" in listed else None
        content = version_of(_content(listed), head, [(last["id"], last["updated_at"]) for last in theirs[-1:]])
        we_were_last = any(
            comment not in theirs and _updated(listed) - _updated(comment) <= _SECOND for comment in comments
        )
        if we_were_last and batch.is_handled(item_id, content):
            return True
        return batch.offer(self._item(listed, theirs[-_MOST_COMMENTS:]), _version(listed), content)

    def _is_selected(self, listed: Json) -> bool:
        source, labels = self._batch.source, {label.lower() for label in _labels(listed)}
        is_kind = ("pull_request" in listed) == (source.github == "pulls")
        return is_kind and self._batch.wants(_state(listed)) and all(name.lower() in labels for name in source.labels)

    def _is_ours(self, listed: Json) -> bool:
        body = listed.get("body")
        is_marked = has_marker(body) if "pull_request" in listed else is_inbox_body(body) or is_output_body(body)
        return is_marked and self._may_mark(listed)

    def _is_our_comment(self, comment: Json) -> bool:
        """Recognise what we posted, and the commands that people give us: an approval must not start another run."""
        body = comment.get("body") or ""
        if login(comment.get("user")) in self._bots:
            return True
        return bool(has_marker(body) or commands_in(body)) and self._may_mark(comment)

    def _may_mark(self, written: Json) -> bool:
        return is_bot(written.get("user")) or not self._is_by_stranger(written)

    def _is_by_stranger(self, written: Json) -> bool:
        author = login(written.get("user"))
        return author is None or is_bot(written["user"]) or not self._can_write(author)

    def _last_comments(self, listed: Json) -> list[Json]:
        """Read the last two pages, since the very last may hold only one comment."""
        last, route = -(-listed.get("comments", 0) // PAGE_SIZE), f"/issues/{listed['number']}/comments"
        pages = range(max(last - 1, 1), last + 1)
        return [comment for page in pages for comment in self._github.get(route, per_page=PAGE_SIZE, page=page)]

    def _item(self, listed: Json, comments: list[Json]) -> Item:
        issue = issue_from(listed, listed["number"])
        return {
            "id": _id(listed),
            "kind": _id(listed).partition("-")[0],
            **issue.model_dump(mode="json", include={"number", "title", "body", "author", "labels", "assignees"}),
            "state": _state(listed),
            "url": listed["html_url"],
            "created_at": listed["created_at"],
            "updated_at": listed["updated_at"],
            "stranger": self._is_by_stranger(listed),
            "comments": [
                {
                    "author": login(comment.get("user")),
                    "body": body_text(comment.get("body") or "", _LONGEST_COMMENT),
                    "created_at": comment["created_at"],
                    "stranger": self._is_by_stranger(comment),
                }
                for comment in comments
            ],
        }


def _id(listed: Json) -> str:
    return f"{'pull' if 'pull_request' in listed else 'issue'}-{listed['number']}"


def _state(listed: Json) -> str:
    if (listed.get("pull_request") or {}).get("merged_at"):
        return "merged"
    return "draft" if listed["state"] == "open" and listed.get("draft") else str(listed["state"])


def _labels(listed: Json) -> list[str]:
    return sorted(label["name"] for label in listed["labels"])


def _content(listed: Json) -> list[object]:
    """Return what a comment of ours does not change."""
    assignees = [login(user) for user in listed.get("assignees") or ()]
    return [listed["title"], listed.get("body"), _state(listed), listed.get("closed_at"), _labels(listed), assignees]


def _version(listed: Json) -> str:
    # The time alone would miss a second change within one second.
    return version_of(listed["number"], listed["updated_at"], listed.get("comments"), _content(listed))


def _updated(written: Json) -> datetime:
    return parse_time(written["updated_at"]) or datetime.fromisoformat(written["created_at"])
