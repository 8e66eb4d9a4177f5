"""Stop reading CI while enough of the rate limit is left to publish and write the inbox."""

from gateways.errors import DawnpatrolError
from gateways.github import GitHub

_SMALLEST_RESERVE, _LARGEST_RESERVE = 30, 200


def is_at_reserve(github: GitHub) -> bool:
    """Say whether only the reserve is left. It is half of what other workflows left, so a busy repository is read."""
    if (left := github.requests_left) is None:
        return False
    return left <= min(max((left + github.requests_made) // 2, _SMALLEST_RESERVE), _LARGEST_RESERVE)


def keep_reserve(github: GitHub) -> None:
    """Raise if only the reserve is left, so that the source fails and keeps its cursor."""
    if is_at_reserve(github):
        left = github.requests_left
        raise DawnpatrolError(
            f"Some CI runs were not read, to keep the hour's last {left} API requests for drafts and the inbox",
            "The next run reads on. All workflows share that limit: run at a quieter time, or read less with "
            "`ignore.workflows` or `ignore.jobs`.",
        )
