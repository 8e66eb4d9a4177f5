"""The `origin` remote. Every push is a guarded compare-and-swap of one ref."""

import threading
from dataclasses import dataclass

from gateways import process
from gateways.clock import Deadline
from gateways.git import GitError, Repository, invoke_git
from gateways.github_address import GitHubAddress
from gateways.guard import Guard
from gateways.push_errors import config_key_for, push_error
from gateways.ref_names import colliding, collision_error, patterns_around

# A helper keeps the token out of the process list and out of .git/config.
_CREDENTIAL_HELPER = (
    '!f() { test "$1" = get && printf "username=x-access-token\\npassword=%s\\n" "$DAWNPATROL_GIT_TOKEN"; }; f'
)

_FETCHING = threading.Lock()


@dataclass(frozen=True)
class RemoteRefs:
    head_branch: str | None
    commits: dict[str, str]

    def branch(self, name: str) -> str | None:
        return self.commits.get(f"refs/heads/{name}")


@dataclass(frozen=True)
class Remote:
    repository: Repository
    address: GitHubAddress

    def until(self, deadline: Deadline) -> "Remote":
        return Remote(self.repository.until(deadline), self.address)

    def refs(self, *patterns: str) -> RemoteRefs:
        head_branch, commits = None, {}
        for line in self._run("ls-remote", "--symref", "origin", "HEAD", *patterns).text.splitlines():
            value, _, name = line.partition("\t")
            if not value.startswith("ref: "):
                commits[name] = value
            elif name == "HEAD":
                head_branch = value.removeprefix("ref: refs/heads/")
        return RemoteRefs(head_branch, commits)

    def commit_at(self, ref: str) -> str | None:
        return self.refs(ref).commits.get(ref)

    def fetch(self, commit: str) -> None:
        """Get a commit's objects and move no ref. A full clone must not become shallow."""
        if self.repository.git.commit_of(commit) is None:
            self._fetch(commit, "--depth=1")

    def deepen(self, commit: str, depth: int) -> None:
        """Get a commit with at least this much of its history."""
        git = self.repository.git
        at_hand = int(git.ask("rev-list", "--count", "--first-parent", f"--max-count={depth}", commit) or 0)
        if at_hand < depth:
            self._fetch(commit, f"--depth={depth}")

    def _fetch(self, commit: str, depth: str) -> None:
        quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no"]
        # Parallel lanes would otherwise fight over git's lock on the list of shallow commits.
        with _FETCHING:
            if self.repository.shallow:
                # Unpacking compresses each file anew. A lasting clone is spared a pack a day; a runner's is not kept.
                self._run("-c", "fetch.unpackLimit=1", "fetch", *quiet, depth, "origin", commit)
            else:
                self._run("fetch", *quiet, "origin", commit)

    def swap(self, guard: Guard, ref: str, *, old: str | None, new: str | None) -> bool:
        """Move `ref` if it is still at `old`. None means absent. False: someone else moved it first."""
        guard.check_push(ref, new)
        only_this = ["--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"]
        done = self._attempt(
            "push", *only_this, f"--force-with-lease={ref}:{old or ''}", "origin", f"{new or ''}:{ref}"
        )
        if done.code == 0:
            return True
        # The push may have landed with only its reply lost.
        nearby = self.refs(*patterns_around(ref)).commits
        current = nearby.get(ref)
        if current == old != new:
            if other := colliding(ref, nearby):
                raise collision_error(ref, other, config_key_for(guard, ref), "on origin")
            raise push_error(guard, ref, done, self.address.web_url)
        return current == new

    def _run(self, *args: str) -> process.Finished:
        done = self._attempt(*args)
        if done.code:
            remedy = "Check that `git fetch origin` works here."
            raise GitError("Could not read from origin", remedy, quote=done.error_text)
        return done

    def _attempt(self, *args: str) -> process.Finished:
        helper = f"credential.{self.address.server_url}.helper={_CREDENTIAL_HELPER}"
        settings = ("-c", helper, "-c", "remote.origin.mirror=false")
        return invoke_git(self.repository.git, settings + args, env={"DAWNPATROL_GIT_TOKEN": self.address.token})
