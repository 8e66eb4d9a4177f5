"""Where a command runs: the repository, its config, and GitHub if that is in use."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.git import Repository
from gateways.github import GitHub
from gateways.github_address import GitHubAddress, find_address, repository_in
from state.config.project import Config


@dataclass(frozen=True)
class Workspace:
    root: Path
    repository: Repository | None
    """None outside a repository, where only a dry run works."""
    config: Config
    github: GitHub | None

    @classmethod
    def open(
        cls, repository: Repository | None, config: Config, deadline: Deadline, repo: str | None, *, token_needed: bool
    ) -> "Workspace":
        origin = repository.git.ask("config", "--get", "remote.origin.url") if repository else None
        address = find_address(repo, origin, deadline) if config.github else None
        root = repository.root if repository else Path.cwd()
        if address is None or (not address.token and not token_needed):
            return cls(root, repository, config, None)
        _check(address, repository, origin)
        return cls(root, repository, config, GitHub(address, deadline))

    def require_checkout(self) -> Repository:
        if self.repository is None:
            remedy = "Run it in a checkout. Outside one, use `triage --dry-run` with --ci, --issues or --repo."
            raise UsageError(f"{self.root} is not in a git repository", remedy)
        return self.repository

    def require_repository(self) -> Repository:
        """One that has a commit."""
        repository = self.require_checkout()
        if repository.git.commit_of("HEAD") is None and not repository.git.branches():
            raise UsageError("This repository has no commits, so there is nothing to cut lanes from", "Commit first.")
        return repository


def _check(address: GitHubAddress, repository: Repository | None, origin: str | None) -> None:
    if not address.token:
        remedy = "Set GITHUB_TOKEN or run `gh auth login`. To work without GitHub, pass --local."
        raise UsageError(f"There is no token for {address.full_name} on GitHub", remedy)
    if repository and not origin:
        raise UsageError("This repository has no remote `origin`", f"Add it: git remote add origin {address.web_url}")
    cloned = repository_in(origin, urlsplit(address.server_url).hostname or "")
    if cloned and cloned.lower() != address.full_name.lower():
        remedy = f"Run it in a clone of {address.full_name}, or as a dry run outside any repository."
        raise UsageError(f"origin is {cloned}, so lanes for {address.full_name} would go to the wrong place", remedy)
