"""Decide what a routine's patch does to its branch and its draft."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal


@dataclass(frozen=True)
class DraftOutcome:
    """`pending` waits, and is no failure. `void` will never be sent."""

    state: Literal["delivered", "pending", "void"]
    note: str
    url: str = ""


@dataclass(frozen=True)
class RoutinePull:
    number: int
    url: str
    state: Literal["open", "closed", "merged"]
    change: str | None = None
    """What it proposes, if that is known."""
    is_draft: bool = True
    """False once a person has marked it ready, or aimed it at another branch."""
    merged_at: datetime | None = None


@dataclass(frozen=True)
class RoutineBranch:
    name: str
    head: str | None = None
    is_persons: bool = False
    pulls: tuple[RoutinePull, ...] = ()

    @property
    def open_pull(self) -> RoutinePull | None:
        return next((pull for pull in self.pulls if pull.state == "open"), None)

    @property
    def may_be_reused(self) -> bool:
        """A person's commit stays, and so does a closed draft's: GitHub would not reopen it after a push."""
        return all(pull.state == "merged" and not self.is_persons for pull in self.pulls)


def branch_to_use(branches: Sequence[RoutineBranch], change: str) -> RoutineBranch:
    """Choose among a routine's branches, of which the last never had a pull request.

    Two are open only if a person reopened one. Then the one that has this change wins, or else the later one.
    """
    in_use = [branch for branch in reversed(branches) if branch.open_pull]
    with_change = [branch for branch in in_use if branch.open_pull and branch.open_pull.change == change]
    return next(iter([*with_change, *in_use, *(branch for branch in branches if branch.may_be_reused)]))


def reason_to_stop(branches: Sequence[RoutineBranch], change: str, started_at: datetime) -> DraftOutcome | None:
    """Say why what people have done leaves nothing to do, or return None."""
    branch = branch_to_use(branches, change)
    pull = branch.open_pull
    # A person who reopens a draft takes the veto back, so only those that are still closed count.
    for old in (old for each in branches for old in each.pulls if old.change == change):
        if old.state == "closed":
            note = f"PR {old.number} had this same change, and was closed. Reopen it to take that back."
            return DraftOutcome("void", note, old.url)
        if old.merged_at and old.merged_at >= started_at:
            return DraftOutcome("delivered", f"PR {old.number} had this same change, and was merged.", old.url)
    if branch.is_persons:
        remedy = f"Drafts go on when PR {pull.number} ends." if pull else "Delete the branch to let drafts go on."
        return DraftOutcome("void", f"A person has committed to {branch.name}. {remedy}", pull.url if pull else "")
    if pull and not pull.is_draft:
        return DraftOutcome("void", f"A person has taken over PR {pull.number}. Drafts go on when it ends.", pull.url)
    return None
