"""One exchange with GitHub's API. No redirect is followed here, so a token goes only where the caller sends it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gateways import http
from gateways.github_address import GitHubAddress

if TYPE_CHECKING:
    from requests import Session


@dataclass(frozen=True)
class Reply:
    status: int
    """0 where none came."""
    headers: Mapping[str, str]
    text: str


@dataclass
class Connection:
    """The address, the transport and its counts, which all copies of one `GitHub` share."""

    address: GitHubAddress
    requests_made: int = 0
    writes_made: int = 0
    requests_left: dict[str, int] = field(default_factory=dict, repr=False)
    """What GitHub last said is left of each token's hourly limit."""
    commented_on: list[int] = field(default_factory=list)
    """The thread of each comment that we posted, until triage has counted it."""

    def exchange(
        self, token: str, method: str, path: str, query: Mapping[str, str | int], body: dict[str, Any] | None
    ) -> Reply:
        """Send one request. `path` is below the API's address."""
        self.requests_made += 1
        try:
            reply = self._session.request(
                method,
                self.address.api_url + path,
                params=query,
                json=body,
                headers={"Authorization": f"token {token}"},
                timeout=http.TIMEOUT_SECONDS,
                allow_redirects=False,
            )
        except OSError as error:
            return Reply(0, {}, type(error).__name__)
        # A refusal's count of 0 is out of date once we have waited.
        if reply.status_code not in (403, 429) and (left := reply.headers.get("x-ratelimit-remaining", "")).isdecimal():
            self.requests_left[token] = int(left)
        return Reply(reply.status_code, reply.headers, reply.content.decode(errors="replace"))

    @cached_property
    def _session(self) -> "Session":
        from requests import Session  # slow to import, and many commands make no request

        session = Session()
        session.auth = lambda request: request  # Otherwise a login in .netrc replaces the token.
        session.headers.update(
            {"Accept": "application/vnd.github+json", "User-Agent": "dawnpatrol", "X-GitHub-Api-Version": "2022-11-28"}
        )
        return session
