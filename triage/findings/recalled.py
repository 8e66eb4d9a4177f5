"""Settle the episodes that only their drafts tell of, after a lost ledger. Each goes on until CI shows a pass."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from state.models.finding import FailureKeys, Finding, JobResult, Problem, Recalled, State
from state.models.ledger import Ledger
from triage.evidence import WORKFLOW_SUITE, Evidence, LanePull, SuiteRun
from triage.findings import causes, check_ran
from triage.findings.failure_keys import failure_keys, keys_of_jobs
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import key_of_job, key_of_label
from triage.findings.owners import is_untouched

_LOOK_FOR_A_PASS = timedelta(days=14)
"""After that an open draft is left to a person, since its job may no longer exist."""


def recall(pull: LanePull, findings: FindingSet) -> Recalled:
    marker, opened_at = pull.marker, pull.opened_at or findings.now
    return Recalled(
        failure=marker.failure, opened_at=opened_at, red_until=pull.closed_at or opened_at, found_at=findings.now
    )


def needing_past_runs(ledger: Ledger, evidence: Evidence) -> list[Recalled]:
    """List the recalled episodes for which earlier CI runs must be read this morning."""
    return [
        recalled
        for finding in (ledger.findings if ledger.actions.listed else ())
        if (recalled := finding.recalled)
        if finding.problem
        or (
            evidence.now - recalled.found_at < _LOOK_FOR_A_PASS
            and (_has_open_draft(finding) or not recalled.is_looked_up)
        )
    ]


def settle(findings: FindingSet, evidence: Evidence) -> None:
    """End the recalled episodes that have passed since. Give each of the others its failure, if CI shows it."""
    others = (run for run in evidence.runs if not (run.suite.startswith(WORKFLOW_SUITE) or run.off_branch))
    runs = [*evidence.past_runs, *others]
    latest = _latest_runs(runs, evidence.ledger)
    for finding in findings:
        if recalled := finding.recalled:
            recalled = _completed(recalled, finding, evidence.past_runs)
            # A draft can be opened, or closed, after the pass. Then that pass is CI's last word.
            since = [run for run in runs if run.at > recalled.red_until] + ([] if finding.problem else latest)
            if finding.problem and (event := finding.problem.only_event):
                since = [run for run in since if run.event == event]
            if not evidence.degraded and (green := _pass_among(recalled.failure, since)):
                _end(findings, finding.but(recalled=None), green)
            else:
                is_looked_up = bool(evidence.past_runs) and not evidence.degraded
                findings.put(finding.but(recalled=recalled.but(is_looked_up=is_looked_up or recalled.is_looked_up)))
    _match_failures(findings)
    for finding in findings.with_problems():
        if finding.recalled and (_has_open_draft(finding) or (evidence.past_runs and not evidence.degraded)):
            findings.put(finding.but(recalled=None))


def set_aside_unseen(findings: FindingSet, *, degraded: bool) -> None:
    """Take off the list the recalled episodes that have nothing to show. Their drafts are left as they are."""
    for finding in findings:
        stays_listed = finding.problem or finding.links or (degraded and finding.title)
        if finding.recalled and finding.is_live and not stays_listed:
            findings.set_aside(finding, "CI shows neither its failure nor a pass")


def _has_open_draft(finding: Finding) -> bool:
    lane = finding.unresolved.lane if finding.unresolved else finding.lane
    return lane is not None and lane.is_open


def _completed(recalled: Recalled, finding: Finding, past_runs: Sequence[SuiteRun]) -> Recalled:
    """Fill in what the draft's marker lacks, from the failure as it is now or as an earlier run showed it."""
    if recalled.failure.signature:
        return recalled
    if finding.problem:
        return recalled.but(failure=failure_keys(finding.problem))
    for run in reversed(past_runs):
        for job in (job for job in run.jobs if job.result == "red"):
            failed_steps = tuple(name for name, ending in job.steps.items() if ending == "failed")
            place = JobResult(suite=run.suite, job=job.name, label=job.label, run=run.run, failed_steps=failed_steps)
            for cause in causes.group(job.reading.failures if job.reading else (), f"{run.suite} {job.name}"):
                if not finding.names.isdisjoint(cause.keys):
                    return recalled.but(failure=keys_of_jobs([place], cause.signature))
            if key_of_job(run.suite, job.name) in finding.names:
                return recalled.but(failure=keys_of_jobs([place], "", is_logless=True))
    return recalled


def _latest_runs(runs: Sequence[SuiteRun], ledger: Ledger) -> list[SuiteRun]:
    """Pick the last run of each suite that still exists. A renamed workflow's last run is not CI's last word."""
    workflows = {f"{WORKFLOW_SUITE}{first_id}" for first_id in ledger.actions.marks}
    latest = {run.suite: run for run in runs}
    return [run for suite, run in latest.items() if suite in workflows or not suite.startswith(WORKFLOW_SUITE)]


def _pass_among(failure: FailureKeys, runs: Sequence[SuiteRun]) -> SuiteRun | None:
    """Find the run by which the check had run, and passed, in every job where it had failed."""
    passed_in: dict[str, SuiteRun] = {}
    for run in runs:
        if run.green:
            # The key of a workflow that could not start a job.
            passed_in[key_of_job(run.suite, "")] = run
        cells = defaultdict(list)
        for job in run.jobs:
            for key in (key_of_job(run.suite, job.name), key_of_label(job.label)):
                cells[key].append(job)
        for key in cells.keys() & {*failure.jobs, *failure.labels}:
            if all(check_ran.ran_and_passed(job, failure.step) for job in cells[key]):
                passed_in[key] = run
    for keys in (failure.jobs, failure.labels):
        if keys and passed_in.keys() >= set(keys):
            return max((passed_in[key] for key in keys), key=lambda run: run.at)
    return None


def _end(findings: FindingSet, finding: Finding, green: SuiteRun) -> None:
    finding = findings.put(finding) if finding.is_live else findings.bring_back(finding)
    lane, goes_on = finding.lane, bool(finding.problem or finding.links)
    reason = f"ran green on {green.commit[:7]}" if green.commit else "ran green"
    if lane and not lane.is_open:
        over = finding.but(episode=finding.episode + goes_on, earlier_pr=lane.pr, lane=None)
        findings.apply_event(over, "later-episode" if goes_on else "vanished", "" if goes_on else reason)
    elif not goes_on:
        findings.end(finding, "passed", reason)


def _match_failures(findings: FindingSet) -> None:
    """Give each recalled episode the failure that goes by another name now: a renamed test, or one without a log."""
    failing = [finding for finding in findings.with_problems() if finding.is_live and finding.lane is None]
    waiting = [(finding.recalled, finding) for finding in findings if finding.recalled and not finding.problem]
    for recalled, finding in sorted(waiting, key=lambda pair: pair[0].opened_at, reverse=True):
        # One job without a log stands for every failure that it had, so it may serve several drafts.
        free = [f for f in failing if f.problem and (f.problem.unread or findings.named(f.id) == f)]
        if failure := next((f for f in free if f.problem and _is_same(recalled, finding, f.problem)), None):
            _absorb(findings, finding, failure)
        elif _was_mass(recalled, finding) and _state_of(finding) == "vetoed":
            pieces = [f for f in free if f.problem and f.problem.tests and _share_a_job(recalled, f.problem)]
            _absorb_as_mass(findings, finding, [piece for piece in pieces if is_untouched(piece)])


def _is_same(recalled: Recalled, finding: Finding, problem: Problem) -> bool:
    old, new = recalled.failure, failure_keys(problem)
    if not finding.names.isdisjoint(new.jobs):
        return True
    fails_alike = old.signature == new.signature or (problem.is_mass and _was_mass(recalled, finding))
    return _share_a_job(recalled, problem) and (fails_alike or old.is_logless or new.is_logless)


def _share_a_job(recalled: Recalled, problem: Problem) -> bool:
    old, new = recalled.failure, failure_keys(problem)
    return not {*old.jobs, *old.labels}.isdisjoint((*new.jobs, *new.labels))


def _was_mass(recalled: Recalled, finding: Finding) -> bool:
    """Only a mass failure has its own key as its signature."""
    return recalled.failure.signature in finding.names


def _state_of(finding: Finding) -> State:
    return (finding.unresolved or finding).state


def _absorb(findings: FindingSet, finding: Finding, failure: Finding) -> None:
    is_first = findings.named(failure.id) == failure
    if is_first:
        findings.remove(failure)
    finding = finding if finding.is_live else findings.bring_back(finding)
    links = (*finding.links, *(failure.links if is_first else ()))
    matched = finding.but(problem=failure.problem, ci_outcomes=failure.ci_outcomes, links=links)
    findings.put(matched, sorted(failure.names))


def _absorb_as_mass(findings: FindingSet, finding: Finding, pieces: Sequence[Finding]) -> None:
    """Put together what is left of a vetoed mass failure. CI is read again, to describe it as one."""
    if pieces and (problem := pieces[0].problem):
        for piece in pieces:
            findings.remove(piece)
        finding = finding if finding.is_live else findings.bring_back(finding)
        job_results = tuple(job.but(is_mass=True) for job in problem.job_results)
        findings.put(finding.but(problem=problem.but(job_results=job_results)))
        findings.must_reread_ci = True
