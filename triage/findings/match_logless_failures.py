"""Match a failure seen with its log to the same one seen without, so that both fingerprints share one draft."""

from state.models.finding import Finding
from triage.findings.finding_set import FindingSet


def logless_finding_for(findings: FindingSet, known: Finding, red_here: list[Finding]) -> Finding | None:
    """Find the finding that was opened for `known`'s return, while no log showed that it was a return."""
    unread = [finding for finding in red_here if finding.problem and finding.problem.unread]
    if not (known.is_live or known.ignored or known.unresolved):
        return next((finding for finding in unread if finding.lane), None)
    if not (known.problem or known.lane or known.links or known.ignored or known.unresolved):
        # The ledger was lost, so only markers know either of them.
        return next((finding for finding in unread if finding.id not in findings.new_ids), None)
    return None
