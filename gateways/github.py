"""GitHub's REST API. Reads are retried; writes pass the guard, and are never sent twice blindly."""

import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import IO, Any
from urllib.parse import urlsplit

from gateways import clock, http
from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.github_address import GitHubAddress, is_full_name
from gateways.github_connection import Connection, Reply
from gateways.github_errors import GitHubError, error_for
from gateways.guard import Guard
from gateways.message import quoting
from gateways.secrets import redact

log = logging.getLogger(__name__)

PAGE_SIZE = 100
_NEXT_LINK = re.compile(r'<([^>]+)>; *rel="next"')
_PAUSES_BETWEEN_TRIES = (0.3, 1.0)
_LONGEST_RATE_LIMIT_WAIT = 90
_MOST_REDIRECTS = 3
_MOVED = 301
# GitHub allows 80 writes a minute and asks for a second between many. An ordinary morning makes fewer than this.
_UNPACED_WRITES = 20

Json = dict[str, Any]


class GitHub:
    """A client for one repository. Every route is relative to it."""

    def __init__(self, address: GitHubAddress, deadline: Deadline, connection: Connection | None = None) -> None:
        self._deadline = deadline
        self._connection = connection or Connection(address)
        self.commented_on = self._connection.commented_on

    def until(self, deadline: Deadline) -> "GitHub":
        """Return a client on the same connection that obeys another deadline."""
        return GitHub(self.address, deadline, self._connection)

    @property
    def address(self) -> GitHubAddress:
        """Has the repository's new name, once GitHub has redirected from an old one."""
        return self._connection.address

    @property
    def requests_made(self) -> int:
        return self._connection.requests_made

    @property
    def requests_left(self) -> int | None:
        """What is left of the hourly limit for reads, which other workflows share. None if GitHub names no limit."""
        return self._connection.requests_left.get(self.address.read_token or self.address.token)

    @property
    def writes_made(self) -> int:
        return self._connection.writes_made

    def get(self, route: str, **query: str | int) -> Any:
        return _json_in(self._send("GET", self._path(route), query))

    def describe(self) -> Json:
        """Get the repository itself. If it was renamed or transferred, use its new name from now on."""
        info, old = self.get(""), self.address
        if not isinstance(info, dict) or not isinstance(info.get("default_branch"), str):
            raise UsageError("The API's reply does not describe a repository", "Check GITHUB_API_URL and any proxy.")
        name = str(info.get("full_name"))
        if is_full_name(name) and name.lower() != old.full_name.lower():
            self._connection.address = replace(old, full_name=name)
            log.warning("%s %s", *self.address.move_notice(old.full_name))
        return info

    def find(self, route: str) -> Json | None:
        """Get one item, or None if it was deleted or moved away."""
        try:
            found: Json = self.get(route)
        except GitHubError as error:
            if error.is_missing:
                return None
            raise
        return found

    def is_here(self, issue: Json) -> bool:
        """Tell whether an issue is still in this repository. GitHub redirects to one that was transferred."""
        home = str(issue.get("repository_url") or self.address.full_name)
        return home.lower().endswith(self.address.full_name.lower())

    def replies(self, route: str, **query: str | int) -> Iterator[Any]:
        """Each page of a paged route. Lazy, so a caller that has read far enough pays for no more."""
        url: str | None = self._path(route)
        parameters = {**query, "per_page": PAGE_SIZE}
        while url:
            reply = self._send("GET", url, parameters)
            yield _json_in(reply)
            following = _NEXT_LINK.search(reply.headers.get("link", ""))
            url, parameters = self._path_in(following[1]) if following else None, {}

    def pages(self, route: str, key: str | None = None, /, **query: str | int) -> Iterator[list[Json]]:
        """Yield each page's list. `key` names the list in a wrapped reply."""
        for data in self.replies(route, **query):
            page = data.get(key) if key and isinstance(data, dict) else data
            if not isinstance(page, list):
                raise GitHubError(0, f"GitHub's reply for {route} holds no list", "Check GITHUB_API_URL and any proxy.")
            yield page

    def items(self, route: str, key: str | None = None, /, **query: str | int) -> Iterator[Json]:
        for page in self.pages(route, key, **query):
            yield from page

    def download(self, route: str, into: IO[bytes], limit: int) -> bool:
        """Fetch a log or an artifact from the storage that GitHub redirects to. False if it was cut at `limit`."""
        reply = self._send("GET", self._path(route), {})
        if "location" not in reply.headers:
            into.write(reply.text.encode())
            return True
        try:
            return http.download(reply.headers["location"], into, limit, self._deadline)
        except http.HttpError as error:
            cause = quoting(f"Could not download {route}", error.message)
            raise GitHubError(error.status, cause, "Run again later.") from error

    def write(self, guard: Guard, method: str, route: str, body: Json) -> Any:
        guard.check_write(method, route, body)
        if self.writes_made >= _UNPACED_WRITES:
            clock.pause(min(1.0, self._deadline.remaining))
        self._connection.writes_made += 1
        safe = {name: redact(value) if name in ("title", "body") else value for name, value in body.items()}
        return _json_in(self._send(method, self._path(route), {}, safe))

    def create(self, guard: Guard, route: str, body: Json, look: Callable[[], Json | None]) -> Json:
        """POST once only: after a lost reply, `look` says whether the thing exists before we send again."""
        tries_left = len(_PAUSES_BETWEEN_TRIES)
        while True:
            try:
                created: Json = self.write(guard, "POST", route, body)
                return created
            except GitHubError as error:
                if not error.is_transient:
                    raise
                clock.pause(_PAUSES_BETWEEN_TRIES[-tries_left])
                if existing := look():
                    return existing
                if not (tries_left := tries_left - 1):
                    raise

    def _path(self, route: str) -> str:
        return f"/repos/{self.address.full_name}{route}"

    def _send(self, method: str, url: str, query: Mapping[str, str | int], body: Json | None = None) -> Reply:
        pauses, redirects_left = iter(_PAUSES_BETWEEN_TRIES), _MOST_REDIRECTS
        while True:
            reply = self._exchange(method, url, query, body)
            if 200 <= reply.status < 300 or (method == "GET" and reply.status in (302, 307)):
                return reply
            if reply.status in (_MOVED, 307, 308) and "location" in reply.headers and redirects_left:
                url, redirects_left = self._after_redirect(method, url, reply.headers["location"]), redirects_left - 1
                continue
            error = error_for(method, url, reply.status, reply.headers, reply.text)
            # A rate limit refuses a request before it has any effect, so even a POST may be sent again.
            may_repeat = error.wait is not None or (error.is_transient and method != "POST")
            pause = next(pauses, None)
            if pause is None or not may_repeat:
                raise error
            pause = max(pause, error.wait or 0)
            if pause > min(_LONGEST_RATE_LIMIT_WAIT, self._deadline.remaining):
                raise error
            clock.pause(pause)

    def _exchange(self, method: str, url: str, query: Mapping[str, str | int], body: Json | None) -> Reply:
        def send_with(token: str) -> Reply:
            exchange = partial(self._connection.exchange, token, method, url, query, body)
            return self._deadline.call("waiting for GitHub", exchange)

        if method != "GET" or not self.address.read_token:
            return send_with(self.address.token)
        reply = send_with(self.address.read_token)
        # A job that brings a token of its own may have granted the workflow's nothing.
        if reply.status == 403 and (second := send_with(self.address.token)).status < 400:
            return second
        return reply

    def _after_redirect(self, method: str, url: str, location: str) -> str:
        """Return the path to ask next. A write is only ever repeated under this repository's new name."""
        target, old = self._path_in(location), self._path("")
        if url.startswith(f"{old}/"):
            # An issue that was transferred redirects too, so the repository itself is asked.
            self.describe()
            if self._path("") != old:
                return self._path(url.removeprefix(old))
        if method != "GET":
            raise GitHubError(410, f"{url} has moved to another repository", "Use an issue of this one.")
        return target

    def _path_in(self, url: str) -> str:
        """Return the part of a redirect's or next page's URL that is below the API's address."""
        api, target = urlsplit(self.address.api_url), urlsplit(url)
        if (target.scheme, target.netloc.lower()) != (api.scheme, api.netloc.lower()):
            cause = quoting("GitHub's API redirected to another server, which gets no token", target.netloc)
            raise GitHubError(_MOVED, cause, "Set GITHUB_API_URL to the API's present address.")
        return f"{target.path.removeprefix(api.path)}?{target.query}".removesuffix("?")


def _json_in(reply: Reply) -> Any:
    try:
        return json.loads(reply.text or "null", object_hook=_with_names_redacted)
    except ValueError:
        raise GitHubError(0, "GitHub's reply is not JSON", "Check GITHUB_API_URL and any proxy.") from None


def _with_names_redacted(item: Json) -> Json:
    """Redact the names and URLs that the ledger stores. A matrix can put a secret in a job's name."""
    for key in ("name", "context", "target_url", "details_url"):
        if isinstance(item.get(key), str):
            item[key] = redact(item[key])
    return item
