"""One exchange with GitHub's API. No redirect is followed here, so a token goes only where the caller sends it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from gateways import http
from gateways.github_address import GitHubAddress

if TYPE_CHECKING:
    from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, Requester
    from requests import Response

MOVED = 308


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
    commented_on: list[int] = field(default_factory=list)
    """The thread of each comment that we posted, until triage has counted it."""

    def exchange(
        self, token: str, method: str, url: str, query: Mapping[str, str | int], body: dict[str, Any] | None
    ) -> Reply:
        self.requests_made += 1
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"token {token}",
            "X-GitHub-Api-Version": "2022-11-28",
        }
        try:
            return Reply(*self._requester.requestJson(method, url, dict(query), headers, body, self._transport))
        except (OSError, RuntimeError) as error:
            return Reply(0, {}, type(error).__name__)

    @cached_property
    def _requester(self) -> "Requester":
        from github import Github  # slow to import, and many commands make no request

        return Github(
            base_url=self.address.api_url,
            user_agent="dawnpatrol",
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    @cached_property
    def _transport(self) -> "HTTPRequestsConnectionClass | HTTPSRequestsConnectionClass":
        from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

        api = urlsplit(self.address.api_url)
        kind = HTTPSRequestsConnectionClass if api.scheme == "https" else HTTPRequestsConnectionClass
        transport = kind(api.hostname or "", api.port, timeout=http.TIMEOUT_SECONDS)
        transport.session.hooks["response"].append(_keep_redirect)
        return transport


def _keep_redirect(response: "Response", **_: object) -> None:
    """PyGithub follows a 301 silently, even for a write. It hands back a 308, which means the same."""
    if response.status_code == 301:
        response.status_code = MOVED
