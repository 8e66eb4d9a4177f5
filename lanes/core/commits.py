"""Make our commits on a lane, and recognize them without the ledger."""

import hashlib
from dataclasses import dataclass

from gateways.git import AUTHOR_EMAIL, Git
from gateways.hosting import Hosting
from state.markup import defused, one_line
from state.models.finding import Finding

_SEAL = "Dawnpatrol-Seal"


@dataclass(frozen=True)
class OurCommit:
    id: str
    base: str
    has_patch: bool
    seal: str


def hand_over_commit(git: Git, base: str, finding: Finding) -> OurCommit:
    """Make an empty commit, because a pull request needs one."""
    message = f"Hand over finding {finding.lane_name}\n\nThis commit is empty. Drop it or squash it."
    return _make_sealed_commit(git, git.run("rev-parse", f"{base}^{{tree}}").text, base, message, "hand-over")


def patch_commit(git: Git, base: str, patch: bytes, finding: Finding) -> OurCommit:
    """Commit a patch without a checkout, so that nothing in it can run."""
    from lanes.verifier.inspection import read_patch  # slow to import, and a quiet run has no use for it

    subject = defused(one_line(finding.problem.title if finding.problem else finding.title, 100))
    message = f"Patch for finding {finding.lane_name}\n\nThe finding: {subject}"
    return _make_sealed_commit(git, read_patch(git, base, patch).tree, base, message, "patch")


def read_our_commit(git: Git, commit: str) -> OurCommit | None:
    """Return None for anyone else's. The seal covers tree and parent, so amending or rebasing ours breaks it."""
    header, _, message = git.run("cat-file", "commit", commit).text.partition("\n\n")
    fields = [line.split(" ", 1) for line in header.splitlines()]
    tree, parents = fields[0][1], [field[1] for field in fields if field[0] == "parent"]
    committer = next(field[1] for field in fields if field[0] == "committer")
    if len(parents) != 1 or f"<{AUTHOR_EMAIL}>" not in committer:
        return None
    for kind in ("hand-over", "patch"):
        if message.endswith(f"{_SEAL}: {kind} {_seal(tree, parents[0])}"):
            return OurCommit(commit, parents[0], kind == "patch", _seal(tree, parents[0]))
    return None


def fetch_our_commit(hosting: Hosting, commit: str) -> OurCommit | None:
    hosting.remote.fetch(commit)
    return read_our_commit(hosting.remote.repository.git, commit)


def _make_sealed_commit(git: Git, tree: str, base: str, message: str, kind: str) -> OurCommit:
    seal = _seal(tree, base)
    return OurCommit(git.make_commit(tree, base, f"{message}\n\n{_SEAL}: {kind} {seal}\n"), base, kind == "patch", seal)


def _seal(tree: str, parent: str) -> str:
    return hashlib.sha256(f"{tree} {parent}".encode()).hexdigest()[:16]
