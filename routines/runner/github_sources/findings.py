"""Triage's findings that are new or have moved on, in rank order. It reads the state, and asks GitHub nothing."""

from routines.runner.github_sources.batch import Batch, version_of
from routines.runner.inputs import Item
from state.models.finding import Finding
from state.models.triage_state import TriageState
from triage.plan.eligibility import has_go, is_by_writer
from triage.sources.payloads import timestamp

_MOST_TESTS = 20


def read_findings(batch: Batch, stored: TriageState) -> None:
    for finding in stored.ledger.findings:
        if not (
            finding.episode and batch.wants(finding.state) and (finding.is_live or finding.changed_at >= batch.since)
        ):
            continue
        item = _item(finding, stored)
        # Not `why`, whose counts and ages change with every triage.
        facts = [item[key] for key in ("episode", "state", "updated_at", "title", "issues", "pr", "verdict")]
        if not batch.offer(item, version_of(facts, finding.problem and finding.problem.signature)):
            return


def _item(finding: Finding, stored: TriageState) -> Item:
    problem, lane = finding.problem, finding.lane
    return {
        "id": f"finding-{finding.id}",
        "kind": "finding",
        "finding": finding.id,
        "episode": finding.episode,
        "title": finding.title,
        "body": problem.excerpt if problem else "",
        "why": finding.why,
        "state": finding.state,
        "tests": list(problem.tests[:_MOST_TESTS]) if problem else [],
        "issues": finding.issues,
        "pr": lane.pr if lane else None,
        "verdict": lane.verdict if lane else None,
        "updated_at": timestamp(finding.changed_at),
        "stranger": _may_quote_stranger(finding, stored),
    }


def _may_quote_stranger(finding: Finding, stored: TriageState) -> bool:
    """Tell whether its title may be a stranger's. It is CI's, or else that of one of its issues."""
    if finding.problem and finding.title == finding.problem.title:
        return False
    issues = (stored.issues[number] for number in finding.issues if number in stored.issues)
    trusted = (
        issue for issue in issues if issue.from_file or is_by_writer(issue, stored.ledger) or has_go(issue, finding)
    )
    return all(issue.title != finding.title for issue in trusted)
