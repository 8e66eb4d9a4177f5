"""The issues, drafts and comments that the mornings post. They are kept in memory, where later mornings read them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from gateways.github import Json
from triage.sources.payloads import timestamp
from triage.sources.people import ACTIONS_BOT


class Post(NamedTuple):
    """A write that notifies people."""

    kind: Literal["inbox", "draft", "comment"]
    number: int
    """Of the issue or draft that it is, or is posted on."""
    title: str
    text: str


@dataclass
class UnsentPosts:
    repository: str
    posts: list[Post] = field(default_factory=list)
    threads: dict[int, Json] = field(default_factory=dict)
    """Issues and drafts by number. A draft has the fields of both, so one value answers both routes."""
    comments: dict[int, list[Json]] = field(default_factory=dict)
    branches: dict[str, str] = field(default_factory=dict)
    """The commit of each branch that would have been pushed."""

    def open_issue(self, request: Json, now: datetime) -> Json:
        return self._open("inbox", request, now)

    def open_draft(self, request: Json, now: datetime) -> Json:
        home = {"full_name": self.repository}
        head = {"ref": request["head"], "sha": self.branches[request["head"]], "repo": home}
        sides = {"head": head, "base": {"ref": request["base"], "repo": home}, "pull_request": {}}
        return self._open("draft", request | sides, now)

    def edit(self, number: int, change: Json, now: datetime) -> Json:
        thread = self.threads[number]
        thread |= change | {"updated_at": timestamp(now)}
        if "state" in change:
            thread["closed_at"] = timestamp(now) if change["state"] == "closed" else None
        return thread

    def comment(self, number: int, request: Json, now: datetime) -> Json:
        self.posts.append(Post("comment", number, self.threads[number]["title"], request["body"]))
        self.comments[number].append(request | _by_us(now) | {"id": len(self.posts), "issue_url": f"/issues/{number}"})
        self.edit(number, {"comments": len(self.comments[number])}, now)
        return self.comments[number][-1]

    def listed(self, query: Mapping[str, str], *, only_drafts: bool) -> list[Json]:
        """List the threads that pass a list's filters, the latest changed first."""
        branch = query.get("head", "").partition(":")[2]
        threads = (
            thread
            for thread in self.threads.values()
            if query.get("state", "open") in ("all", thread["state"]) and thread["updated_at"] >= query.get("since", "")
            if not only_drafts or ("head" in thread and branch in ("", thread["head"]["ref"]))
        )
        return sorted(threads, key=lambda thread: thread["updated_at"], reverse=True)

    def _open(self, kind: Literal["inbox", "draft"], request: Json, now: datetime) -> Json:
        number = len(self.threads) + 1
        self.posts.append(Post(kind, number, request["title"], request["body"]))
        self.threads[number], self.comments[number] = request | _by_us(now) | {"number": number, "state": "open"}, []
        return self.threads[number]


def _by_us(now: datetime) -> Json:
    return {"user": {"login": ACTIONS_BOT, "type": "Bot"}, "created_at": timestamp(now), "updated_at": timestamp(now)}
