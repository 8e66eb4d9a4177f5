"""The steps of a lane that keep one cause from being fixed twice."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gateways.message import Message
from lanes.fixers.task import FixTask
from lanes.work.existing_fixes import find_existing_fix
from lanes.work.lane_result import best_proposal
from lanes.work.peer_failures import broken_by, verify_on_peers, widened, with_errors_of
from state.models.peers import Peer
from state.models.receipt import Receipt
from state.models.work import ExistingFix, LaneResult


@dataclass(frozen=True)
class SharedCause:
    fixed_by: ExistingFix | None = None
    note: str = ""
    """Why no fixer needs to run."""
    broken_too: tuple[Peer, ...] = ()
    """The peers that the lane's culprit also broke."""
    also_fixes: tuple[str, ...] = ()
    receipt: Receipt | None = None
    """Of the lane's patch, on its own tests and those of `also_fixes`."""

    @property
    def is_left_to_others(self) -> bool:
        return bool(self.note)

    def told_to(self, task: FixTask) -> FixTask:
        """Show the fixers all that the culprit broke. The verifier stays, so that a fix for this part alone counts."""
        if not self.broken_too:
            return task
        target = widened(task.target, self.broken_too)
        return replace(task, target=target, reproduction=with_errors_of(self.broken_too, task.reproduction))

    def with_peers_fixed(self, task: FixTask) -> "SharedCause":
        """Find the peers that the lane's best patch fixes too."""
        if not ((best := best_proposal(task.progress.tried)) and best.receipt):
            return self
        receipt, names = verify_on_peers(task.verifier, best.patch, best.receipt, task.order.peers)
        return replace(self, also_fixes=names, receipt=receipt)

    def added_to(self, result: LaneResult) -> LaneResult:
        return result.but(
            fixed_by=self.fixed_by,
            shares_culprit=tuple(peer.id for peer in self.broken_too),
            also_fixes=self.also_fixes,
            receipt=self.receipt or result.receipt,
        )


def find_shared_cause(task: FixTask, earlier: Mapping[str, LaneResult]) -> SharedCause:
    """Look for a patch that fixes the failure already, and else for the other findings that have its culprit."""
    order, culprit = task.order, task.culprit
    if fix := find_existing_fix(task.context, order, task.verifier, culprit, earlier):
        source = f"PR {fix.pull}" if fix.pull else f"The patch for finding {fix.finding}"
        return SharedCause(fix, Message(f"{source} fixes it."))
    if not (culprit and task.target.tests):
        return SharedCause()
    # A maintainer who asks for this finding gets a try at it.
    is_asked = order.finding.work.go is not None or order.finding.work.round > 0
    if not is_asked and (peer := next((p for p in order.peers if p.unfixed_culprit == culprit.commit), None)):
        return SharedCause(note=Message(f"The same commit broke finding {peer.id}."))
    taken = {*earlier, *(name for result in earlier.values() for name in result.speaks_for)}
    waiting = [peer for peer in order.peers if peer.id not in taken]
    return SharedCause(broken_too=tuple(broken_by(culprit, task.verifier.checkouts, task.target, waiting)))
