"""A GitHub client for one past morning. It answers from the history and from memory, and can send no write."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, islice
from typing import IO, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from gateways.clock import Deadline
from gateways.github import PAGE_SIZE, GitHub, Json
from gateways.github_connection import Connection, Reply
from gateways.github_errors import GitHubError
from routines.backtest.past_ci import PastCi
from routines.backtest.unsent_posts import UnsentPosts


class PastGitHub(GitHub):
    """Its counts of requests and writes are those that the morning would have made."""

    def __init__(self, ci: PastCi, posts: UnsentPosts, deadline: Deadline) -> None:
        connection = _PastConnection(ci, posts)
        super().__init__(connection.address, deadline, connection)
        self._reader = ci.reader

    def download(self, route: str, into: IO[bytes], limit: int) -> bool:
        self._connection.requests_made += 1
        return self._reader.download(route, into, limit)


class _List(NamedTuple):
    items: Iterable[Json]
    key: str | None = None
    """Its name in a wrapped reply."""


class _PastConnection(Connection):
    def __init__(self, ci: PastCi, posts: UnsentPosts) -> None:
        super().__init__(replace(ci.reader.github.address, token="", read_token=""))
        self._ci, self._posts = ci, posts

    def exchange(self, token: str, method: str, path: str, query: Mapping[str, str | int], body: Json | None) -> Reply:
        self.requests_made += 1
        path, _, in_path = path.partition("?")
        filters = dict(parse_qsl(in_path)) | {key: str(value) for key, value in query.items() if key != "per_page"}
        page = int(filters.pop("page", 1))
        route = path.split("/")[4:]
        try:
            answer = self._read(route, filters) if body is None else self._write(route, body)
        except GitHubError as error:
            return Reply(error.status, {}, "")
        if answer is None:
            raise NotImplementedError(f"A backtest cannot answer {method} {path}")
        if not isinstance(answer, _List):
            return Reply(200, {}, json.dumps(answer))
        items = list(islice(answer.items, (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1))
        following = f"{self.address.api_url}{path}?{urlencode(filters | {'page': page + 1})}"
        headers = {"link": f'<{following}>; rel="next"'} if items[PAGE_SIZE:] else {}
        return Reply(200, headers, json.dumps({answer.key: items[:PAGE_SIZE]} if answer.key else items[:PAGE_SIZE]))

    def _read(self, route: list[str], query: Mapping[str, str]) -> _List | Json | None:
        if route[:1] == ["actions"]:
            return self._read_actions(route[1:], query)
        if route[:1] in (["issues"], ["pulls"]):
            return self._read_posts(route, query)
        reader, path = self._ci.reader, "/" + "/".join(route)
        match route:
            case []:
                return {"default_branch": reader.branch}
            case ["commits", *ref, "check-runs" | "status" as kind] if unquote("/".join(ref)) == reader.branch:
                # GitHub keeps no list of other CI systems' past results.
                return _List((), "check_runs" if kind == "check-runs" else "statuses")
            case ["commits", _, "check-runs"]:
                return _List(reader.items(path, "check_runs"), "check_runs")
            case ["check-runs", _, "annotations"]:
                return _List(reader.items(path, None))
        return None

    def _read_actions(self, route: list[str], query: Mapping[str, str]) -> _List | Json | None:
        ci = self._ci
        match route:
            case ["workflows"]:
                return _List(ci.workflows(), "workflows")
            case ["workflows", number]:
                return next((item for item in ci.workflows() if item["id"] == int(number)), {"state": "deleted"})
            case ["workflows", number, "runs"]:
                return _List(ci.runs(query, int(number)), "workflow_runs")
            case ["runs"]:
                return _List(ci.runs(query), "workflow_runs")
            case ["runs", number]:
                return ci.run(int(number))
            case ["runs", number, "jobs"]:
                return _List(ci.jobs(int(number), of_all_attempts=query.get("filter") == "all"), "jobs")
            case ["runs", number, "artifacts"]:
                return _List(ci.artifacts(int(number)), "artifacts")
        return None

    def _read_posts(self, route: list[str], query: Mapping[str, str]) -> _List | Json | None:
        posts = self._posts
        match route:
            case [kind]:
                return _List(posts.listed(query, only_drafts=kind == "pulls"))
            case ["issues", "comments"]:
                return _List(chain.from_iterable(posts.comments.values()))
            case [_, number]:
                return posts.threads[int(number)]
            case ["issues", number, "comments"]:
                return _List(posts.comments[int(number)])
            case ["pulls", _, "reviews"]:
                return _List(())
        return None

    def _write(self, route: list[str], body: Json) -> Json | None:
        posts, now = self._posts, self._ci.now
        match route:
            case ["issues"]:
                return posts.open_issue(body, now)
            case ["pulls"]:
                return posts.open_draft(body, now)
            case ["issues" | "pulls", number]:
                return posts.edit(int(number), body, now)
            case ["issues", number, "comments"]:
                return posts.comment(int(number), body, now)
            case [_, _, "labels" | "requested_reviewers"]:
                return {}
        return None
