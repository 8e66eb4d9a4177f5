"""Whom to trust. `author_association` is not a permission, so GitHub is asked."""

from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import quote

from gateways.github import GitHub
from gateways.github_errors import GitHubError
from state.config.project import Config
from triage.evidence import Snapshot
from triage.sources.payloads import Json, login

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
    """Whether an issue or comment is by a bot of ours or a writer. Anyone can type a marker."""
    author = login(item.get("user"))
    return author is not None and (author in (ACTIONS_BOT, *config.bots) or can_write(github, author))


@dataclass(frozen=True)
class Permissions:
    """Looks up only the people on whom a decision hangs."""

    github: GitHub
    users: Collection[str]
    name: str = "permissions"

    def read(self, snapshot: Snapshot) -> str:
        tracker = snapshot.ledger.tracker
        found = {user: can_write(self.github, user) for user in sorted(self.users)}
        snapshot.ledger = snapshot.ledger.but(tracker=tracker.but(writers=tracker.writers | found))
        return "looked up who has write access"
