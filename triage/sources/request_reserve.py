"""Stop reading CI while enough of the rate limit is left to publish and write the inbox."""

from gateways.errors import DawnpatrolError
from gateways.github import GitHub

HOURLY_LIMIT, RESERVE = 1000, 200


def keep_reserve(github: GitHub) -> None:
    """Raise if only the reserve is left, so that the source fails and keeps its cursor."""
    if HOURLY_LIMIT - github.requests_made <= RESERVE:
        cause = f"Some CI runs were not read, to keep {RESERVE} of the hour's requests for drafts and the inbox"
        raise DawnpatrolError(cause, "The next run reads on. To read less, set `ignore.workflows` or `ignore.jobs`.")
