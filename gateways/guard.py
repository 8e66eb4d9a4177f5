"""The never-merge guard: everything that dawnpatrol may write, and nothing else.

A token that can push can also merge, so permissions cannot keep this promise. These allow-lists do.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from gateways.errors import RefusedError

_NUMBER = r"[1-9][0-9]*"
_WRITE_ROUTES: list[tuple[str, str, set[str]]] = [
    ("POST", "/pulls", {"title", "body", "head", "base", "draft"}),
    ("PATCH", f"/pulls/{_NUMBER}", {"title", "body", "state"}),
    ("POST", f"/pulls/{_NUMBER}/requested_reviewers", {"reviewers", "team_reviewers"}),
    ("POST", "/issues", {"title", "body", "labels"}),
    ("PATCH", f"/issues/{_NUMBER}", {"title", "body", "state", "state_reason"}),
    ("POST", f"/issues/{_NUMBER}/comments", {"body"}),
    ("POST", f"/issues/{_NUMBER}/labels", {"labels"}),
]
_RERUN_ROUTE: tuple[str, str, set[str]] = ("POST", f"/actions/runs/{_NUMBER}/rerun-failed-jobs", set())
# No subcommand here can update a remote. Pushes go through `Remote`, which asks the guard first.
_LOCAL_GIT = frozenset(
    {
        "add", "apply", "branch", "cat-file", "commit", "commit-tree", "config", "diff",
        "diff-tree", "for-each-ref", "hash-object", "init", "log", "ls-files", "ls-tree", "merge-base", "mktree",
        "read-tree", "reset", "rev-list", "rev-parse", "status", "symbolic-ref", "update-index", "update-ref",
        "worktree", "write-tree",
    }
)  # fmt: skip


def routine_prefix(lane_prefix: str) -> str:
    return f"{lane_prefix.removesuffix('finding-')}routine-"


@dataclass(frozen=True)
class Guard:
    lane_prefix: str
    state_ref: str
    default_branch: str
    may_rerun: bool = False

    def is_routine_branch(self, branch: str) -> bool:
        shape = re.escape(routine_prefix(self.lane_prefix)) + r"[0-9a-z_][0-9a-z_-]*(\.[0-9]+)?"
        return branch != self.default_branch and re.fullmatch(shape, branch) is not None

    def is_draft_branch(self, branch: str) -> bool:
        return self.is_lane_branch(branch) or self.is_routine_branch(branch)

    def is_lane_branch(self, branch: str) -> bool:
        shape = re.escape(self.lane_prefix) + r"[0-9a-z]+(-[0-9]+)?"
        return branch != self.default_branch and re.fullmatch(shape, branch) is not None

    def check_push(self, ref: str, commit: str | None) -> None:
        """Refuse a push to anything but a draft's branch or the state. `commit` is None for a deletion."""
        if commit is not None and not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", commit):
            raise _refused(f"push {commit!r}, which is not a commit id")
        if ref == f"refs/heads/{self.default_branch}":
            raise _refused("push to the default branch")
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ""
        may_move = ref == self.state_ref or self.is_routine_branch(branch)
        if not (self.is_lane_branch(branch) or (may_move and commit is not None)):
            raise _refused(f"change {ref!r}")

    def check_write(self, method: str, route: str, body: Mapping[str, object]) -> None:
        """Refuse an API write that is not listed. `route` is relative to the repository, so it can name no other."""
        for allowed_method, pattern, fields in [*_WRITE_ROUTES, _RERUN_ROUTE] if self.may_rerun else _WRITE_ROUTES:
            if method == allowed_method and re.fullmatch(pattern, route):
                if extra := body.keys() - fields:
                    raise _refused(f"send {', '.join(sorted(extra))} to {route}")
                if route == "/pulls":
                    self._check_new_pull(body)
                return
        raise _refused(f"send {method} {route!r}")

    def _check_new_pull(self, body: Mapping[str, object]) -> None:
        if body.get("draft") is not True:
            raise _refused("open a pull request that is not a draft")
        if not self.is_draft_branch(str(body.get("head"))) or body.get("base") != self.default_branch:
            raise _refused("open a pull request that is not from a lane to the default branch")


def check_local_git(subcommand: str) -> None:
    if subcommand not in _LOCAL_GIT:
        raise _refused(f"run git {subcommand}")


def _refused(action: str) -> RefusedError:
    return RefusedError(
        f"Refused to {action}: dawnpatrol writes only its lane branches, its state, drafts and its inbox",
        "Check state_ref and branch_prefix in the config.",
    )
