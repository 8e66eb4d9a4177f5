"""Match a failure seen with its log to the same one seen without, so that both fingerprints share one draft."""

from state.models.finding import Finding
from triage.evidence import Evidence, LanePull
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import key_of_job


def job_keys(finding: Finding) -> tuple[str, ...]:
    red = finding.problem.red if finding.problem else ()
    return tuple(dict.fromkeys(key_of_job(job.suite, job.job) for job in red))


def logless_finding_for(findings: FindingSet, known: Finding, red_here: list[Finding]) -> Finding | None:
    """Find the finding that was opened for `known`'s return, while no log showed that it was a return."""
    unread = [finding for finding in red_here if finding.problem and finding.problem.unread]
    if not known.is_live and not known.ignored:
        return next((finding for finding in unread if finding.lane), None)
    if not (known.problem or known.lane or known.links or known.ignored):
        # The ledger was lost, so only markers know either of them.
        return next((finding for finding in unread if finding.id not in findings.new_ids), None)
    return None


def match_drafts_to_failures(findings: FindingSet, evidence: Evidence) -> None:
    """After a lost ledger, give each draft whose marker names no failure the one in its job."""
    failing = [finding for finding in findings.with_problems() if finding.is_live and finding.lane is None]
    for pull in sorted(evidence.pulls.values(), key=lambda pull: -pull.number):
        marked = findings.named(pull.marker.id)
        if marked is None or not marked.is_live or marked.problem or marked.lane:
            continue
        if (failure := next((finding for finding in failing if _is_about(pull, finding)), None)) is None:
            continue
        # One job without a log stands for every failure that it had, so a twin may serve several drafts.
        is_first = findings.named(failure.id) == failure
        if is_first:
            findings.remove(failure)
        links = (*marked.links, *(failure.links if is_first else ()))
        matched = marked.but(problem=failure.problem, ci_outcomes=failure.ci_outcomes, links=links)
        findings.put(matched, sorted(failure.names))


def _is_about(pull: LanePull, finding: Finding) -> bool:
    marker, problem = pull.marker, finding.problem
    assert problem is not None
    green_since = problem.last_green_at and pull.closed_at and problem.last_green_at > pull.closed_at
    if marker.closed_by_us or green_since:
        return False
    return not set(job_keys(finding)).isdisjoint(marker.jobs if problem.unread else (marker.id,))
