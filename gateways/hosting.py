"""A repository on GitHub: its API, its git remote, and the guard that every write needs."""

from dataclasses import dataclass, replace

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.guard import Guard
from gateways.remote import Remote


@dataclass(frozen=True)
class Hosting:
    github: GitHub
    remote: Remote
    guard: Guard

    def until(self, deadline: Deadline) -> "Hosting":
        return replace(self, github=self.github.until(deadline), remote=self.remote.until(deadline))

    @property
    def web_url(self) -> str:
        return self.github.address.web_url

    def compare_url(self, branch: str) -> str:
        return self.github.address.compare_url(self.guard.default_branch, branch)
