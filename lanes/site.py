"""Where lanes are worked."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from gateways.errors import UsageError
from gateways.git import Repository
from state.config import Config

if TYPE_CHECKING:
    from gateways.hosting import Hosting


@dataclass(frozen=True)
class Site:
    repository: Repository
    config: Config
    default_branch: str
    hosting: "Hosting | None"

    def base(self) -> str:
        """The default branch's newest commit, with its objects at hand."""
        ref = f"refs/heads/{self.default_branch}"
        commit = self.hosting.remote.commit_at(ref) if self.hosting else self.repository.git.commit_of(ref)
        if commit is None:
            raise UsageError(f"There is no branch {self.default_branch} to cut lanes from", "Create and push it.")
        if self.hosting:
            self.hosting.remote.fetch(commit)
        return commit
