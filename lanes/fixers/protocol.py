"""What a fixer is given, and what it gives back. It only edits files; the verifier judges them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Literal, Protocol

from lanes.checkout import Checkout, CheckoutFactory, PatchError
from lanes.core.context import RepoContext
from lanes.core.scratch import lane_path
from lanes.core.shared_budget import SharedBudget
from state.models.receipt import Receipt, VerifyTarget
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

Mishap = Literal["timed-out", "crashed"]


@dataclass(frozen=True)
class Proposal:
    fixer: str
    patch: bytes
    by_agent: bool = False
    mishap: Mishap | None = None
    note: str = ""
    cost: float | None = None


@dataclass
class FixTask:
    site: RepoContext
    bench: CheckoutFactory
    order: LaneOrder
    target: VerifyTarget
    purse: SharedBudget
    result: LaneResult
    """So far. A fixer that cannot go on says why in `stop` and `note`."""
    excerpt: str = ""
    earlier_patch: bytes = b""
    """The draft's patch, when this is a revision."""
    judged: list[tuple[Proposal, Receipt | None]] = field(default_factory=list)

    @contextmanager
    def checkout(self) -> Iterator[Checkout]:
        assert self.order.finding.lane is not None
        branch = self.order.finding.lane.branch
        with (
            lane_path(self.site, branch) as path,
            self.bench.checkout(self.result.base, at=path, branch=branch) as checkout,
        ):
            checkout.set_up()
            yield checkout

    def start_afresh(self, checkout: Checkout) -> bool:
        """Undo the last try. True if the draft's patch is in place to build on."""
        checkout.switch(self.result.base)
        checkout.mark()
        with suppress(PatchError):
            if self.earlier_patch:
                checkout.apply(self.earlier_patch)
                return True
        return False


class Fixer(Protocol):
    def __call__(self, task: FixTask, /) -> Iterator[Proposal]:
        """Each proposal is judged, and added to `task.judged`, before the next is asked for."""
