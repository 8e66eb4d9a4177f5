"""Our commits on a lane, and how to know one again without the ledger."""

import hashlib
from dataclasses import dataclass

from gateways.git import AUTHOR_EMAIL, Git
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
    """Empty, because a pull request needs one commit."""
    message = f"Hand over finding {finding.lane_name}\n\nThis commit is empty. Drop it or squash it."
    return _sealed(git, git.run("rev-parse", f"{base}^{{tree}}").text, base, message, "hand-over")


def patch_commit(git: Git, base: str, patch: bytes, finding: Finding) -> OurCommit:
    """Made without a checkout, so nothing in the patch can run."""
    from lanes.verifier.inspection import read_patch  # slow to import, and a quiet run has no use for it

    subject = defused(one_line(finding.problem.title if finding.problem else finding.title, 100))
    message = f"Patch for finding {finding.lane_name}\n\nThe finding: {subject}"
    return _sealed(git, read_patch(git, base, patch).tree, base, message, "patch")


def as_ours(git: Git, commit: str) -> OurCommit | None:
    """None for anyone else's commit. The seal covers tree and parent, so amending or rebasing ours breaks it."""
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


def _sealed(git: Git, tree: str, base: str, message: str, kind: str) -> OurCommit:
    seal = _seal(tree, base)
    return OurCommit(git.make_commit(tree, base, f"{message}\n\n{_SEAL}: {kind} {seal}\n"), base, kind == "patch", seal)


def _seal(tree: str, parent: str) -> str:
    return hashlib.sha256(f"{tree} {parent}".encode()).hexdigest()[:16]
