"""Join the findings that a run's lanes showed to have one cause, and note the pull requests that fix one."""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime

from lanes.work.peer_failures import is_no_worse
from state.models import transitions
from state.models.finding import Finding
from state.models.ledger import Ledger, are_apart
from state.models.receipt import Receipt
from state.models.work import ExistingFix, FixingPull, LaneResult
from triage.findings.finding_set import FindingSet
from triage.findings.regrouping import take_in
from triage.plan.peers import may_be_taken_in, offers_patch, share_a_job, unfixed_culprit
from triage.plan.planner import LaneOrder

log = logging.getLogger(__name__)

_ONE_PATCH = "one patch fixes both"


def join_results(
    ledger: Ledger, orders: Sequence[LaneOrder], results: Mapping[str, LaneResult], now: datetime
) -> Ledger:
    """Apply results that are recorded already. A result can name only the peers and pull requests of its order."""
    joins = _Joins(FindingSet(ledger, now))
    for step in (joins.by_verified_patch, joins.by_same_diff, joins.by_culprit):
        for order in orders:
            if finding := joins.current(order.finding.id, order.finding.episode):
                step(finding, order, results[finding.id])
    findings = joins.findings
    return ledger.but(findings=tuple(findings), lanes_to_clean=tuple(findings.lanes_to_clean))


class _Joins:
    def __init__(self, findings: FindingSet) -> None:
        self.findings = findings
        self._taken_in: dict[str, set[str]] = {}
        """By the id that was kept, the ids that this run joined to it."""

    def current(self, name: str, episode: int) -> Finding | None:
        finding = self.findings.named(name)
        return finding if finding and finding.is_live and (finding.id, finding.episode) == (name, episode) else None

    def by_verified_patch(self, finding: Finding, order: LaneOrder, result: LaneResult) -> None:
        fix = result.fixed_by
        if result.receipt and _new_receipt(finding):
            self._take_in_fixed(finding, order, result.also_fixes, result.receipt)
        elif fix and (pull := next((pull for pull in order.pulls if pull.number == fix.pull), None)):
            self._take_in_fixed(finding, order, fix.also_fixes, None)
            self._leave_to(FixingPull(number=pull.number, author=pull.author), finding.id)
        elif fix and (owner := self._owner_of(fix, order)) and self._join(owner, finding, _ONE_PATCH):
            self._take_in_fixed(owner, order, fix.also_fixes, None)

    def by_same_diff(self, finding: Finding, order: LaneOrder, result: LaneResult) -> None:
        """Keep two drafts from carrying one diff."""
        if (receipt := _new_receipt(finding)) is None:
            return
        for other in self._with_lanes():
            theirs = other.work.result.receipt if other.work.result else None
            is_same = theirs is not None and theirs.patch_digest == receipt.patch_digest
            if is_same and (offers_patch(other) or _new_receipt(other)):
                self._join_either_way(finding, other, _ONE_PATCH)

    def by_culprit(self, finding: Finding, order: LaneOrder, result: LaneResult) -> None:
        """Join what one commit broke, where there is no patch. A patch speaks only for what it was seen to fix."""
        if (culprit := unfixed_culprit(finding)) is None:
            return
        why = f"commit {culprit[:7]} broke both"
        for peer in order.peers:
            if not (other := self.current(peer.id, peer.episode)) or _new_receipt(other) or other.work.fixing_pull:
                continue
            # Of two checks, each gets its own try at a fix first.
            may_join = share_a_job(finding, other) or not (finding.work.deferred or other.work.deferred)
            if unfixed_culprit(other) == culprit and may_join:
                self._join_either_way(finding, other, why)
            elif peer.tests and peer.id in result.shares_culprit:
                self._join(finding, other, why)

    def _with_lanes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_live and finding.lane]

    def _owner_of(self, fix: ExistingFix, order: LaneOrder) -> Finding | None:
        """Return the finding whose patch was tried, if its lane still has that patch."""
        peer = next((peer for peer in order.peers if peer.id == fix.finding), None)
        if not (peer and (owner := self.current(peer.id, peer.episode)) and owner.lane):
            return None
        if (result := owner.work.result) and result.patch_base64:
            return owner if result.receipt and result.receipt.patch_digest == fix.patch_digest else None
        return owner if offers_patch(owner) and owner.lane.head == peer.patch_head else None

    def _take_in_fixed(self, kept: Finding, order: LaneOrder, fixed: Sequence[str], receipt: Receipt | None) -> None:
        for peer in order.peers:
            if not (peer.tests and peer.id in fixed and (other := self.current(peer.id, peer.episode))):
                continue
            # A patch of its own gives way only to one that is as good, and fixes all that it does.
            theirs = _new_receipt(other)
            is_as_good = theirs is None or (receipt is not None and is_no_worse(receipt.verdict, theirs.verdict))
            if is_as_good and self._taken_in.get(other.id, set()) <= set(fixed):
                self._join(kept, other, _ONE_PATCH)

    def _leave_to(self, pull: FixingPull, name: str) -> None:
        finding = self.findings.named(name)
        assert finding is not None
        if finding.lane and not finding.lane.head:
            work = finding.work.but(result=None, deferred=False)
            finding = transitions.apply(finding.but(lane=None, work=work), "lane-dropped", self.findings.now)
        elif finding.lane:
            finding = finding.with_lane(finished=True)
        pull = pull.but(signature=finding.problem.signature if finding.problem else "")
        self.findings.apply_event(finding.but(work=finding.work.but(fixing_pull=pull)), "claimed", pull.claim)

    def _join_either_way(self, finding: Finding, other: Finding, why: str) -> None:
        """Keep the one that people have seen or decided on, and otherwise the first."""
        kept, gone = sorted((finding, other), key=lambda f: (may_be_taken_in(f), not (f.lane and f.lane.head)))
        self._join(kept, gone, why)

    def _join(self, kept: Finding, other: Finding, why: str) -> bool:
        one, two = self.current(kept.id, kept.episode), self.current(other.id, other.episode)
        if not (one and two) or one.id == two.id or not may_be_taken_in(two):
            return False
        if are_apart(self.findings.apart, one.names, two.names):
            return False
        log.info("Finding %s is now part of finding %s: %s", two.id, one.id, why)
        take_in(self.findings, one, two, why)
        self._taken_in.setdefault(one.id, set()).update({two.id, *self._taken_in.pop(two.id, ())})
        return True


def _new_receipt(finding: Finding) -> Receipt | None:
    """Return the receipt of a patch that has yet to be published."""
    result = finding.work.result
    return result.receipt if result and result.patch_base64 else None
