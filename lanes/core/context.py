"""What the lanes of one run share: the repository, with its config and its host, and the money."""

import threading
from dataclasses import dataclass, field

from gateways.errors import UsageError
from gateways.git import Repository
from gateways.hosting import Hosting
from state.config.project import Config


@dataclass(frozen=True)
class RepoContext:
    repository: Repository
    config: Config
    default_branch: str
    hosting: Hosting | None

    def base(self) -> str:
        """Fetch and return the default branch's newest commit."""
        ref = f"refs/heads/{self.default_branch}"
        commit = self.hosting.remote.commit_at(ref) if self.hosting else self.repository.git.commit_of(ref)
        if commit is None:
            raise UsageError(f"There is no branch {self.default_branch} to cut lanes from", "Create and push it.")
        if self.hosting:
            self.hosting.remote.fetch(commit)
        return commit


@dataclass
class SharedBudget:
    dollars: float
    agent_error: str = ""
    """Once the model refuses one lane, no other asks."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def pay(self, dollars: float) -> None:
        with self._lock:
            self.dollars -= dollars
