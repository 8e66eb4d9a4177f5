"""Find the other findings that a lane's culprit broke, and those that its patch fixes."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from lanes.checkout import CheckoutFactory, SuiteResult
from lanes.checkout.test_id_match import TestIdIndex
from lanes.core.step_results import LaneReproduction
from lanes.verifier import Verifier
from lanes.work.find_culprit import fails_in, run_at
from state.models.peers import Peer
from state.models.receipt import Receipt, Verdict, VerifyTarget
from state.models.work import Culprit

log = logging.getLogger(__name__)

_SHARE_OF_TIME_LEFT = 1 / 4
_BEST_FIRST: tuple[Verdict, ...] = ("proven", "unverified", "suspect", "rejected")


def broken_by(culprit: Culprit, checkouts: CheckoutFactory, target: VerifyTarget, peers: Sequence[Peer]) -> list[Peer]:
    """List the peers whose tests all fail at the culprit, and none at its parent."""
    if not (peers := [peer for peer in peers if peer.tests]):
        return []
    theirs = widened(target.but(tests=()), peers)
    checkouts = replace(checkouts, deadline=Deadline(checkouts.deadline.remaining * _SHARE_OF_TIME_LEFT))
    try:
        with checkouts.checkout(culprit.commit) as checkout:
            after = run_at(checkout, culprit.commit, theirs)
            if not (failing := [peer for peer in peers if after and _all_fail(after, peer)]):
                return []
            parent = checkouts.repository.git.run("rev-parse", f"{culprit.commit}^").text
            before = run_at(checkout, parent, theirs)
    except DawnpatrolError as error:
        log.info("Other findings were not run at the culprit: %s", error)
        return []
    return [peer for peer in failing if before and fails_in(before, peer.tests) is False]


def widened(target: VerifyTarget, peers: Sequence[Peer]) -> VerifyTarget:
    """Add the peers' tests and failures to a target."""
    tests = dict.fromkeys([*target.tests, *(test for peer in peers for test in peer.tests)])
    failures = (*target.ci_failures, *(failure for peer in peers for failure in peer.failures))
    return target.but(tests=tuple(tests), ci_failures=failures)


def with_errors_of(peers: Sequence[Peer], reproduction: LaneReproduction) -> LaneReproduction:
    """Add the peers' errors to what a fixer is shown."""
    if not (failures := [failure for peer in peers for failure in peer.failures]):
        return reproduction
    heading = "The same commit also broke these, as CI showed:"
    lines = [heading, *(f"{failure.test}: {failure.message}" for failure in failures)]
    details = [heading, *(f"{failure.test}\n{failure.detail or failure.message}" for failure in failures)]
    return replace(
        reproduction,
        excerpt="\n".join([reproduction.excerpt, "", *lines]),
        output="\n\n".join([reproduction.output, *details]),
    )


def verify_on_peers(
    verifier: Verifier, patch: bytes, receipt: Receipt, peers: Sequence[Peer]
) -> tuple[Receipt, tuple[str, ...]]:
    """Verify a patch again, with the peers whose tests its receipt shows as fixed. Return what holds, and their ids.

    One passing run is too little: the verifier must see their failures on the base, and look for gaming of their tests.
    """
    target = verifier.target
    fixed = TestIdIndex([*receipt.also_fixed, *target.tests])
    likely = [peer for peer in peers if peer.tests and all(map(fixed.find, peer.tests))]
    if not (likely and turns_green(receipt)):
        return receipt, ()
    # A target with no tests is judged by its whole command, which has passed.
    both = widened(target, likely) if target.tests else widened(target.but(ci_failures=()), likely)
    try:
        wider = verifier.for_target(both).verify(patch)
    except DawnpatrolError as error:
        log.info("The patch was not verified on other findings: %s", error)
        return receipt, ()
    if not (turns_green(wider) and is_no_worse(wider.verdict, receipt.verdict)):
        return receipt, ()
    return wider if target.tests else receipt, tuple(peer.id for peer in likely)


def turns_green(receipt: Receipt) -> bool:
    """Tell whether the verifier saw the target fail on the base and pass with the patch, and did not reject it."""
    checks = [check for check in receipt.checks if check.name in ("red-on-base", "green-with-patch")]
    has_both = len({check.name for check in checks}) == 2
    return receipt.verdict != "rejected" and has_both and all(check.result == "ok" for check in checks)


def is_no_worse(verdict: Verdict, than: Verdict) -> bool:
    return _BEST_FIRST.index(verdict) <= _BEST_FIRST.index(than)


def _all_fail(run: SuiteResult, peer: Peer) -> bool:
    return all(run.outcome_of(test) == "failed" for test in peer.tests)
