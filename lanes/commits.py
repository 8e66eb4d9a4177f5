"""Our commits on a lane, and how to know one again without the ledger."""

import hashlib
from dataclasses import dataclass

from gateways.git import AUTHOR_EMAIL, Git
from state.finding import Finding
from state.markup import defused, one_line

_SEAL = "Dawnpatrol-Seal"


@dataclass(frozen=True)
class OurCommit:
    id: str
    base: str
    has_patch: bool


def hand_over_commit(git: Git, base: str, finding: Finding) -> OurCommit:
    """Empty, because a pull request needs one commit. No outside text is in it: it may reach the default branch."""
    tree = git.run("rev-parse", f"{base}^{{tree}}").text
    message = (
        f"Hand over finding {defused(one_line(finding.lane_name))}\n\nThis commit is empty. Drop it or squash it.\n\n"
        f"{_SEAL}: hand-over {_seal(tree, base)}\n"
    )
    return OurCommit(git.make_commit(tree, base, message), base, has_patch=False)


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
            return OurCommit(commit, parents[0], has_patch=kind == "patch")
    return None


def _seal(tree: str, parent: str) -> str:
    return hashlib.sha256(f"{tree} {parent}".encode()).hexdigest()[:16]
