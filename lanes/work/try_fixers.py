"""Ask each fixer for patches, and verify them."""

import logging
import time
from collections.abc import Iterator
from contextlib import closing, suppress

from gateways.errors import DawnpatrolError
from lanes.core.step_results import LaneStatus, Proposal
from lanes.fixers import FIXERS
from lanes.fixers.protocol import FixTask
from lanes.verifier import Verifier
from lanes.verifier.inspection import BadPatchError, read_patch
from state.markup import one_line
from state.models.receipt import Receipt

log = logging.getLogger(__name__)


def try_fixers(task: FixTask, verifier: Verifier) -> Iterator[Proposal | LaneStatus]:
    """Yield each attempt and status as it comes, until a patch holds or a fixer has to wait for a later run."""
    receipts: dict[bytes, Receipt] = {}
    for fixer in FIXERS:
        began, receipt = time.monotonic(), None
        with closing(fixer(task)) as proposals, suppress(StopIteration):
            while True:
                value = proposals.send(receipt)
                if isinstance(value, LaneStatus):
                    yield value
                    if value.stop == "deferred":
                        return
                    continue
                attempt = value.attempt
                try:
                    receipt = receipts.get(value.patch) or _verify(task, verifier, value)
                except (DawnpatrolError, OSError):
                    yield Proposal(attempt.but(outcome="timed-out"))  # It was paid for.
                    raise
                if receipt:
                    receipts[value.patch] = receipt
                    objection = next((check.detail for check in receipt.checks if check.result == receipt.verdict), "")
                    attempt = attempt.but(outcome=receipt.verdict, note=one_line(objection or attempt.note, 300))
                attempt = attempt.but(seconds=round(time.monotonic() - began, 1))
                log.info("Finding %s: %s: %s", task.order.finding.id, attempt.fixer, attempt.outcome)
                yield Proposal(attempt, value.patch, receipt)
                if attempt.outcome in ("proven", "unverified"):
                    return
                began = time.monotonic()


def _verify(task: FixTask, verifier: Verifier, proposal: Proposal) -> Receipt | None:
    """Verify a patch, unless it is empty or only repeats the draft that it should revise."""
    finding = task.order.finding
    revision = finding.work.revision
    if not proposal.patch or (revision and revision.kind != "conflict" and _repeats_draft(task, proposal.patch)):
        return None
    log.info("Finding %s: verifying a patch from %s", finding.id, proposal.attempt.fixer)
    return verifier.verify(proposal.patch)


def _repeats_draft(task: FixTask, patch: bytes) -> bool:
    """Compare the trees that the two patches give, since a patch's text changes with its base."""
    git = task.context.repository.git
    try:
        return read_patch(git, task.base, patch).tree == read_patch(git, task.base, task.draft_patch).tree
    except BadPatchError:
        return False
