"""Where a command runs: the repository, its config, and GitHub if that is in use."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from gateways.clock import Deadline
from gateways.errors import UsageError
from gateways.git import Repository
from gateways.github import GitHub
from gateways.github_address import GitHubAddress, find_address, repository_in
from gateways.github_errors import GitHubError
from gateways.guard import Guard
from gateways.hosting import Hosting
from gateways.remote import Remote
from lanes.core.context import RepoContext
from lanes.core.worktrees import our_worktrees
from state.config.project import Config


@dataclass(frozen=True)
class Workspace:
    root: Path
    repository: Repository | None
    """None outside a repository, where only a dry run works."""
    config: Config
    github: GitHub | None
    deadline: Deadline
    """The one that git and GitHub obey."""

    @classmethod
    def open(
        cls, repository: Repository | None, config: Config, deadline: Deadline, repo: str | None, *, token_needed: bool
    ) -> "Workspace":
        origin = repository.git.ask("config", "--get", "remote.origin.url") if repository else None
        address = find_address(repo, origin, deadline) if config.github else None
        root = repository.root if repository else Path.cwd()
        if address is None or (not address.token and not token_needed):
            return cls(root, repository, config, None, deadline)
        if not address.token:
            remedy = "Set GITHUB_TOKEN or run `gh auth login`. To work without GitHub, pass --local."
            raise UsageError(f"There is no token for {address.full_name} on GitHub", remedy)
        if repository:
            check_origin(address, origin, deadline)
        return cls(root, repository, config, GitHub(address, deadline), deadline)

    def within(self, seconds: float) -> "Workspace":
        """Return the same workspace with a new time limit."""
        deadline = Deadline(seconds)
        repository = self.repository.until(deadline) if self.repository else None
        return Workspace(self.root, repository, self.config, self.github and self.github.until(deadline), deadline)

    def guard(self, default_branch: str) -> Guard:
        return Guard(self.config.lane_prefix, self.config.state_ref, default_branch, bool(self.config.rerun))

    def hosting(self, default_branch: str) -> Hosting | None:
        if self.github is None:
            return None
        return Hosting(self.github, Remote(self.require_checkout(), self.github.address), self.guard(default_branch))

    def repo_context(self, default_branch: str) -> RepoContext:
        return RepoContext(self.require_checkout(), self.config, default_branch, self.hosting(default_branch))

    def require_checkout(self) -> Repository:
        if self.repository is None:
            remedy = "Run it in a checkout. Outside one, use `triage --dry-run` with --ci, --issues or --repo."
            raise UsageError(f"{self.root} is not in a git repository", remedy)
        return self.repository

    def require_repository(self) -> Repository:
        """Return the repository, which must have a commit."""
        repository = self.require_checkout()
        if repository.git.commit_of("HEAD") is None and not repository.git.branches():
            raise UsageError("This repository has no commits, so there is nothing to cut lanes from", "Commit first.")
        return repository


def find_repository(deadline: Deadline) -> Repository | None:
    """Find the repository around the current folder. In a lane, which has old copies of files, that is the main one."""
    repository = Repository.find(Path.cwd(), deadline)
    if repository and any(lane.path == repository.root for lane in our_worktrees(repository).values()):
        return Repository.find(repository.main_root, deadline) or repository
    return repository


def check_origin(address: GitHubAddress, origin: str | None, deadline: Deadline) -> None:
    """Raise unless `origin` leads to the repository at `address`."""
    if not origin:
        raise UsageError("This repository has no remote `origin`", f"Add it: git remote add origin {address.web_url}")
    cloned = repository_in(origin, urlsplit(address.server_url).hostname or "")
    if not cloned or cloned.lower() == address.full_name.lower():
        return
    # One may be the other's old name.
    with suppress(GitHubError):
        names = (cloned, address.full_name) if address.token else ()
        if len({GitHub(replace(address, full_name=name), deadline).describe()["id"] for name in names}) == 1:
            return
    remedy = (
        f"Run it in a clone of {address.full_name}, or as a dry run outside any repository. "
        "If the repository was renamed, give origin its new name with `git remote set-url`."
    )
    raise UsageError(f"origin is {cloned}, so lanes for {address.full_name} would go to the wrong place", remedy)
