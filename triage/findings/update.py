"""Update the findings from the evidence. Pure: the same evidence gives the same findings."""

from collections.abc import Mapping
from datetime import timedelta

from state.config.project import Config
from state.models.finding import Finding, Problem
from state.models.issue import Issue
from state.models.ledger import Ledger
from triage.evidence import Evidence
from triage.findings import failures, issue_findings, lane_status, recalled
from triage.findings.finding_set import FindingSet
from triage.findings.regrouping import describe_split_drafts_again
from triage.findings.steering import Steering
from triage.findings.track_record import judge_by_history
from triage.plan import rank
from triage.plan.planner import INBOX_SIZE

_REMEMBER_ENDED_FOR = timedelta(days=365)
_MOST_ENDED = 300


def update_findings(evidence: Evidence, config: Config) -> Ledger:
    """Return the ledger with the evidence and the new commands applied to its findings."""
    findings = FindingSet(evidence.ledger, evidence.now)
    issues = watched_issues(evidence.issues, config)
    lane_status.apply_feedback(findings, evidence)
    lane_status.recover_names(findings, evidence)
    before = _failure_keys(findings)
    ci_history = failures.track_failures(findings, evidence)
    if evidence.runs and not evidence.ledger.config_digest:
        describe_split_drafts_again(findings)
    issue_findings.track_issues(findings, issues)
    issues_changed = evidence.issues != evidence.issues_before or config.digest != evidence.ledger.config_digest
    if issues and (issues_changed or _failure_keys(findings) != before):
        _link(findings, issues, config, issues_changed=issues_changed)
    lane_status.track_pulls(findings, evidence)
    recalled.settle(findings, evidence)
    ledger = evidence.ledger
    commands = Steering(findings, issues, evidence.issues_before, ledger.tracker.writers).apply(ledger.commands)
    ledger = ledger.but(commands=commands, apart=findings.apart, ci_history=ci_history)
    judge_by_history(findings, ci_history)
    lane_status.track_lanes(findings, evidence)
    recalled.set_aside_unseen(findings, degraded=evidence.degraded)
    # While a source is unread nothing ends, because that source might show that it still fails.
    if evidence.degraded:
        ledger = ledger.but(pulls_recovered=False) if lane_status.drop_marker_only(findings) else ledger
    else:
        failures.end_resolved(findings)
        issue_findings.track_issues(findings, issues)
        issue_findings.end_closed(findings)
        ledger = ledger.but(config_digest=config.digest)
    issue_findings.classify(findings, issues, config.kinds, everything=False)
    ledger = ledger.but(config_digest="") if findings.must_reread_ci else ledger
    return ledger.but(findings=_findings_to_store(findings), lanes_to_clean=tuple(findings.lanes_to_clean))


def watched_issues(issues: Mapping[int, Issue], config: Config) -> Mapping[int, Issue]:
    if not config.only.labels and not config.ignore.labels:
        return issues
    return {number: issue for number, issue in issues.items() if config.watches("labels", *issue.labels)}


def _link(findings: FindingSet, issues: Mapping[int, Issue], config: Config, *, issues_changed: bool) -> None:
    from triage.findings import linking  # slow to import, and a quiet run has no use for it

    linking.join(findings, issues)
    issue_findings.track_issues(findings, issues)
    if issues_changed:
        linking.merge_duplicates(findings, issues)
        issue_findings.classify(findings, issues, config.kinds, everything=True)
        top = rank.ranked((finding for finding in findings if finding.is_live), issues, config)[:INBOX_SIZE]
        linking.suggest_duplicates(findings, issues, top)


def _failure_keys(findings: FindingSet) -> set[object]:
    return {(f.id, f.episode, f.problem.signature, f.problem.tests) for f in findings.with_problems() if f.problem}


def _findings_to_store(findings: FindingSet) -> tuple[Finding, ...]:
    """Keep the live findings, and the latest ended ones without their details, so that a return is recognised."""
    ended = [
        finding.but(problem=finding.problem and _without_details(finding.problem))
        for finding in findings
        if not finding.is_live
        and (finding.problem or finding.earlier_pr or finding.unresolved or finding.links or finding.ci_outcomes)
        and (finding.ignored or findings.now - finding.changed_at < _REMEMBER_ENDED_FOR)
    ]
    ended.sort(key=lambda finding: (bool(finding.ignored), finding.changed_at), reverse=True)
    return (*(finding for finding in findings if finding.is_live), *ended[:_MOST_ENDED])


def _without_details(problem: Problem) -> Problem:
    job_results = tuple(job.but(tests=job.tests[:3], steps=(), failed_steps=()) for job in problem.job_results[:1])
    return problem.but(failures=(), excerpt="", excerpt_is_compared=False, changes=(), job_results=job_results)
