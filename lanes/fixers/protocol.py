"""What a fixer is given, and what it yields. It only edits files; the verifier judges them."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from lanes.checkout import Checkout, CheckoutFactory, PatchError
from lanes.core.context import RepoContext
from lanes.core.scratch import lane_path
from lanes.core.shared_budget import SharedBudget
from lanes.core.step_results import LaneReproduction, LaneStatus, Proposal
from state.models.receipt import Receipt, VerifyTarget
from state.models.work import Culprit
from triage.plan.planner import LaneOrder

Proposals = Generator[Proposal | LaneStatus, Receipt | None, None]
"""`yield proposal` gives back its receipt, or None if it changed nothing. A status replaces the one before."""


@dataclass(frozen=True)
class FixTask:
    context: RepoContext
    checkouts: CheckoutFactory
    budget: SharedBudget
    order: LaneOrder
    base: str
    target: VerifyTarget
    reproduction: LaneReproduction
    culprit: Culprit | None
    draft_patch: bytes
    """Empty unless this is a revision."""

    @contextmanager
    def checkout(self) -> Iterator[Checkout]:
        assert self.order.finding.lane is not None
        branch = self.order.finding.lane.branch
        with (
            lane_path(self.context, branch) as path,
            self.checkouts.checkout(self.base, at=path, branch=branch) as checkout,
        ):
            checkout.set_up()
            yield checkout

    def reset_checkout(self, checkout: Checkout) -> bool:
        """Undo the last attempt, and apply the draft's patch. Return whether that patch is in place."""
        checkout.tree.switch(self.base)
        checkout.tree.mark()
        with suppress(PatchError):
            if self.draft_patch:
                checkout.tree.apply(self.draft_patch)
                return True
        return False
