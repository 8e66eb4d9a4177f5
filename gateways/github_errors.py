"""Turn GitHub's refusals into a cause and a remedy."""

import json
import re
from collections.abc import Mapping

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.message import quoting

_SECONDARY_LIMIT_WAIT = 60
_PERMISSION_FOR = {
    "/actions/": "actions",
    "/check-runs": "checks",
    "/status": "statuses",
    "/pulls": "pull-requests",
    "/issues": "issues",
    "/contents/": "contents",
    "/git/": "contents",
}
FINE_GRAINED_TOKEN = "personal access token"
"""In GitHub's refusal of one."""
CHECKS_REMEDY = (
    "No fine-grained token can read a private repository's checks. On Actions, run `dawnpatrol init` again, so that "
    "the workflow's own token reads. Elsewhere, set DAWNPATROL_READ_TOKEN to a classic token or an App's."
)


class GitHubError(DawnpatrolError):
    def __init__(self, status: int, cause: str, remedy: str, wait: float | None = None) -> None:
        super().__init__(cause, remedy)
        self.status = status
        """0 where no usable reply came."""
        self.wait = wait
        """Seconds until a rate limit lifts; None for any other failure."""

    @property
    def is_transient(self) -> bool:
        return self.status == 0 or self.status >= 500

    @property
    def is_missing(self) -> bool:
        return self.status in (404, 410)

    @property
    def is_final(self) -> bool:
        """Whether GitHub understood the request and refused it, so that a retry would not help."""
        return not self.is_transient and self.wait is None and self.status != 401


def error_for(method: str, url: str, status: int, headers: Mapping[str, str], text: str) -> GitHubError:
    path = re.sub(r"^\w+://[^/]+|\?.*", "", url)
    if status == 0:
        return GitHubError(0, f"No reply from GitHub to {method} {path} ({text})", "Check the network, and run again.")
    message = _message_in(text)
    cause = f"GitHub answered {status} to {method} {path}"
    cause = quoting(cause, message) if message else cause
    if (wait := _rate_limit_wait(status, headers, message)) is not None:
        return GitHubError(status, cause, f"That is a rate limit: run again in {max(round(wait / 60), 1)} min.", wait)
    return GitHubError(status, cause, _remedy(method, path, status, message))


def _remedy(method: str, path: str, status: int, message: str) -> str:
    if status == 401:
        return "Set GITHUB_TOKEN to a valid token (on Actions, renew DAWNPATROL_TOKEN), or run `gh auth login`."
    if status >= 500:
        return "Run again later."
    scope = next((name for part, name in _PERMISSION_FOR.items() if part in path), None)
    if status == 403 and scope == "checks" and FINE_GRAINED_TOKEN in message:
        return CHECKS_REMEDY
    if status == 403 and scope and "not permitted to create" not in message:
        return f"Give the token the permission `{scope}: {'read' if method == 'GET' else 'write'}`."
    return "Check the repository's name, and that the token can see it." if status == 404 else ""


def _message_in(text: str) -> str:
    try:
        data = json.loads(text)
        details = [item.get("message", "") if isinstance(item, dict) else item for item in data.get("errors") or []]
        return ": ".join(str(part) for part in (data.get("message"), *details) if part)[:300]
    except (ValueError, AttributeError, TypeError):
        return ""


def _rate_limit_wait(status: int, headers: Mapping[str, str], message: str) -> float | None:
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(float(headers["x-ratelimit-reset"]) - clock.now().timestamp(), 0)
    return _SECONDARY_LIMIT_WAIT if status == 429 or "rate limit" in message.lower() else None
