"""Ask GitHub who has write access. `author_association` is not a permission, so it is not used."""

from collections.abc import Collection
from urllib.parse import quote

from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from state.config.project import Config
from triage.evidence import WritersRead
from triage.sources.payloads import login

ACTIONS_BOT = "github-actions[bot]"


def can_write(github: GitHub, user: str) -> bool:
    try:
        reply = github.get(f"/collaborators/{quote(user, safe='')}/permission")
    except GitHubError as error:
        if error.is_final:
            return False
        raise
    return reply.get("permission") in ("admin", "maintain", "write")


def may_carry_markers(github: GitHub, config: Config, item: Json) -> bool:
    """Say whether an issue or comment is by a bot of ours or a writer. Anyone can type a marker."""
    author = login(item.get("user"))
    return author is not None and (author in (ACTIONS_BOT, *config.bots) or can_write(github, author))


def read_permissions(github: GitHub, users: Collection[str]) -> WritersRead:
    writers = {user: can_write(github, user) for user in sorted(users)}
    return WritersRead("permissions", "looked up who has write access", writers=writers)
