"""Decide what the ledger shows of the default branch: whether it is red, and with which findings."""

from typing import Literal, NamedTuple

from state.models.finding import Finding
from state.models.ledger import Ledger


class BranchStatus(NamedTuple):
    colour: Literal["red", "flaky", "unconfirmed", "green", "unknown"]
    """`flaky`: only flaky tests are red. `unconfirmed`: CI is green, but did not show that a failure is fixed."""
    failing: list[Finding]
    """In rank order and in any state, since a veto or a snooze fixes nothing. Flaky ones are left out."""


def branch_status(ledger: Ledger) -> BranchStatus:
    red = [finding for finding in ledger.live if finding.problem and finding.problem.red]
    failing = [finding for finding in red if not finding.flaky]
    marks = ledger.actions.marks.values()
    has_red_run = any(mark.red or mark.red_events for mark in marks)
    if failing:
        is_unseen = all(finding.problem and finding.problem.is_unseen for finding in failing)
        return BranchStatus("unconfirmed" if marks and is_unseen and not has_red_run else "red", failing)
    if red:
        return BranchStatus("flaky", [])
    # A red run with no finding is ignored, or has yet to be read. No run at all is no evidence.
    return BranchStatus("green" if (marks or ledger.checks) and not has_red_run else "unknown", [])
