"""What a fixer is given. It only edits files, and submits each patch to the verifier."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from gateways.errors import DawnpatrolError
from lanes.checkout import Checkout, PatchError
from lanes.core.context import RepoContext, SharedBudget
from lanes.core.step_results import LaneProgress, LaneReproduction, Proposal
from lanes.core.worktrees import lane_path
from lanes.verifier import Verifier
from lanes.verifier.inspection import BadPatchError, read_patch
from state.markup import one_line
from state.models.cause import RootCause
from state.models.receipt import Receipt, VerifyTarget
from state.models.work import Attempt, Culprit, PatchOrigin, PatchSummary
from triage.plan.planner import LaneOrder

log = logging.getLogger(__name__)


@dataclass
class FixTask:
    context: RepoContext
    verifier: Verifier
    budget: SharedBudget
    order: LaneOrder
    target: VerifyTarget
    reproduction: LaneReproduction
    culprit: Culprit | None
    draft_patch: bytes
    """Empty unless this is a revision."""
    progress: LaneProgress
    attempt_began: float = 0
    partial_fix: bytes = b""
    """What a fix mode changed, where that was not enough. The agent starts from it."""
    cause: RootCause | None = None
    _receipts: dict[bytes, Receipt] = field(default_factory=dict)

    @contextmanager
    def checkout(self) -> Iterator[Checkout]:
        assert self.order.finding.lane is not None
        branch = self.order.finding.lane.branch
        with (
            lane_path(self.context, branch) as path,
            self.verifier.checkouts.plain.checkout(self.verifier.base, at=path, branch=branch) as checkout,
        ):
            checkout.set_up()
            yield checkout

    def reset_checkout(self, checkout: Checkout) -> bool:
        """Undo the last attempt, and apply the partial fix or the draft's patch. Return whether the draft's is in."""
        checkout.tree.switch(self.verifier.base)
        checkout.tree.mark()
        with suppress(PatchError):
            if self.partial_fix:
                checkout.tree.apply(self.partial_fix)
            elif self.draft_patch:
                checkout.tree.apply(self.draft_patch)
                return True
        return False

    def submit(
        self, attempt: Attempt, patch: bytes, *, summary: PatchSummary | None = None, origin: PatchOrigin | None = None
    ) -> Proposal:
        """Verify a patch, and add the attempt to the lane's progress."""
        if patch == self.draft_patch and not (summary or origin) and (earlier := self.order.finding.work.result):
            summary, origin = earlier.summary, earlier.origin
        try:
            receipt = self._receipts.get(patch) or self._verify(attempt, patch)
        except (DawnpatrolError, OSError):
            self.progress.tried.append(Proposal(attempt.but(outcome="timed-out")))  # It was paid for.
            raise
        if receipt:
            self._receipts[patch] = receipt
            objection = next((check.detail for check in receipt.checks if check.result == receipt.verdict), "")
            attempt = attempt.but(outcome=receipt.verdict, note=one_line(objection or attempt.note, 300))
        attempt = attempt.but(seconds=round(time.monotonic() - self.attempt_began, 1))
        log.info("Finding %s: %s: %s", self.order.finding.id, attempt.fixer, attempt.outcome)
        self.progress.tried.append(Proposal(attempt, patch, receipt, summary, origin))
        self.attempt_began = time.monotonic()
        return self.progress.tried[-1]

    def _verify(self, attempt: Attempt, patch: bytes) -> Receipt | None:
        """Verify a patch, unless it is empty or only repeats the draft that it should revise."""
        revision = self.order.finding.work.revision
        if not patch or (revision and revision.kind != "conflict" and self._repeats_draft(patch)):
            return None
        log.info("Finding %s: verifying a patch from %s", self.order.finding.id, attempt.fixer)
        return self.verifier.verify(patch)

    def _repeats_draft(self, patch: bytes) -> bool:
        """Compare the trees that the two patches give, since a patch's text changes with its base."""
        git, base = self.context.repository.git, self.verifier.base
        try:
            return read_patch(git, base, patch).tree == read_patch(git, base, self.draft_patch).tree
        except BadPatchError:
            return False
