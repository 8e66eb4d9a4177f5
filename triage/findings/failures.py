"""Apply new CI results to the findings."""

from collections.abc import Mapping
from typing import Literal

from gateways.secrets import redact
from state.models.ci_history import CiHistory
from state.models.finding import CiOutcome, Finding, JobResult, Problem
from state.models.reading import EXCERPT_LINES, Failure
from triage.evidence import CiJob, Evidence, SuiteRun
from triage.findings import causes, events, flakiness, owners
from triage.findings.causes import Cause
from triage.findings.finding_set import FindingSet
from triage.findings.fingerprint import digest, key_of_job, without_matrix_cell
from triage.findings.generic_errors import output_key
from triage.findings.moves import follow_moves
from triage.findings.resolved import JobTests, after_job, after_job_vanished
from triage.findings.streaks import HistoryRecorder

_SAMPLE_FAILURES = 3
_MOST_TESTS = 500


def track_failures(findings: FindingSet, evidence: Evidence) -> CiHistory:
    """Apply the new runs to the findings, and return CI's history with those runs in it."""
    recorder = HistoryRecorder(evidence.ledger.ci_history, findings)
    for run in evidence.runs:
        # What an earlier run cleared must end first, or its return in this one would go unseen.
        if run.jobs and not evidence.degraded:
            end_resolved(findings, run)
        recorder.record(run, _track_run(findings, run))
    for suite, reason in evidence.removed_suites.items():
        for finding, red in _red_job_results(findings, suite):
            _replace_job_result(findings, finding, red, red.absent(reason))
    return recorder.history(findings.now) if evidence.runs else evidence.ledger.ci_history


def end_resolved(findings: FindingSet, before: SuiteRun | None = None) -> None:
    """End the findings that are no longer red in any job. With `before`, only those that this run could bring back."""
    for finding in findings.with_problems():
        problem = finding.problem
        if not finding.is_live or problem is None or not problem.job_results:
            continue
        if before and not _could_return_in(before, finding, problem):
            continue
        # Where one matrix cell was dropped and the rest ran green, the failure was still seen to pass.
        passes = [job for job in problem.job_results if job.outcome == "passed"]
        if problem.red:
            issues_closed = not finding.links and any(name.isdigit() for name in finding.names)
            never_committed = not any(job.commit for job in problem.red)
            if all(job.green_elsewhere for job in problem.red) and (issues_closed or never_committed):
                findings.end(finding, "gone", problem.red[0].note)
        elif not passes:
            is_absent = any(job.is_absent for job in problem.job_results)
            findings.end(finding, "gone", problem.job_results[-1].note, keeps_veto=is_absent)
        elif not finding.flaky:
            findings.end(finding, "passed", passes[-1].note)
        elif flakiness.is_clean(finding, findings.now):
            findings.end(finding, "passed", f"clean for {flakiness.CLEAN_FOR.days} days")


def _could_return_in(run: SuiteRun, finding: Finding, problem: Problem) -> bool:
    # After a lost ledger, runs from before the draft may be read late. They are part of its episode.
    is_older = finding.lane and finding.lane.pr_opened_at and run.at < finding.lane.pr_opened_at
    return not is_older and any(job.suite == run.suite for job in problem.job_results)


def _track_run(findings: FindingSet, run: SuiteRun) -> Mapping[str, str]:
    """Apply one run, and return its result for each finding that it showed something of."""
    results: dict[str, Literal["failed", "flaked", "passed"]] = {}
    were_red = _red_job_results(findings, run.suite)
    seen = {job.name: JobTests.of(job) for job in run.jobs}
    found = {job.name: _causes(findings, run, job) for job in run.jobs if job.result == "red"}
    follow_moves(findings, were_red, [(job, cause) for job in run.jobs for cause in found.get(job.name, ())], seen)
    for job in run.jobs:
        own = found.get(job.name, [])
        explained = _record_red_job(findings, run, job, own) if job.result == "red" else set()
        is_mass, own_tests = any(cause.is_mass for cause in own), {cause.tests for cause in own}
        for finding, red in _red_job_results(findings, run.suite):
            if red.job == job.name and finding.id not in explained:
                if is_mass and owners.is_untouched(finding) and seen[job.name].has_failing(red.tests):
                    later = red.but(outcome="gone", note="it is now part of a mass failure")
                elif red.tests and red.tests in own_tests:
                    later = red.but(outcome="gone", note="that error is gone; a test of that name fails with another")
                else:
                    later = after_job(finding, red, run, job, seen[job.name])
                later = red if events.awaits_own_event(red, later, run) else later
                _replace_job_result(findings, finding, red, later)
                if later.outcome == "passed":
                    results.setdefault(finding.id, "passed")
                    _note_same_commit_pass(findings, finding.id, red, run)
        results |= dict.fromkeys(_record_retried(findings, run, job) - results.keys(), "flaked")
        results |= dict.fromkeys(explained, "failed")
    for finding, red in _red_job_results(findings, run.suite):
        if all(job.name != red.job for job in run.jobs):
            _replace_job_result(findings, finding, red, after_job_vanished(red, run))
    for finding in findings.with_problems() if not run.off_branch else ():
        assert finding.problem is not None
        was_here = any(outcome.suite == run.suite for outcome in finding.ci_outcomes)
        endings = {job.outcome for job in finding.problem.job_results if job.suite == run.suite}
        # A test that is gone has not passed, so its return is no sign of flakiness.
        is_clear = run.green and was_here and "red" not in endings and endings != {"gone"}
        if result := results.get(finding.id, "passed" if is_clear else None):
            if not was_here:
                earlier = (CiOutcome(suite=run.suite, run="", at=at, result="passed") for at in run.earlier_greens)
                finding = finding.but(ci_outcomes=(*finding.ci_outcomes, *earlier))
            outcome = CiOutcome(suite=run.suite, run=run.run, at=run.at, result=result)
            findings.put(flakiness.with_outcome(finding, outcome))
    return results


def _note_same_commit_pass(findings: FindingSet, name: str, failed: JobResult, run: SuiteRun) -> None:
    """Treat a pass on the commit that failed as no fix: the finding is flaky, or else gone."""
    finding = findings.named(name)
    assert finding is not None and finding.problem is not None
    if not run.commit or run.commit != failed.commit:
        return
    reason = f"it passed on a rerun of {run.commit[:7]}"
    if flakiness.can_be_flaky(finding):
        findings.put(finding.but(flaky=reason))
    else:
        passed = next(job for job in finding.problem.job_results if (job.suite, job.job) == (failed.suite, failed.job))
        _replace_job_result(findings, finding, passed, passed.but(outcome="gone", note=reason))


def _record_retried(findings: FindingSet, run: SuiteRun, job: CiJob) -> set[str]:
    """Mark as flaky the tests that the runner retried until they passed. Return their findings' ids."""
    tests = job.reading.flaky if job.reading else ()
    retried = [Failure(test=test, message="Failed, then passed on a retry") for test in tests]
    names = set()
    for cause in causes.group(retried, job.name):
        finding = _finding_for(findings, cause, findings.named(*cause.fingerprints))
        problem = _updated_problem(finding, cause, run, job, alone=False, outcome="passed")
        flaky = finding.flaky or "it passed on a retry"
        names.add(findings.put(finding.but(problem=problem, flaky=flaky), cause.fingerprints).id)
    return names


def _finding_for(findings: FindingSet, cause: Cause, known: Finding | None) -> Finding:
    if known:
        return known if known.is_live else findings.bring_back(known)
    free = next((key for key in cause.keys if findings.named(key) is None), None)
    finding = Finding(id=free or digest(*cause.keys, *cause.tests), changed_at=findings.now)
    findings.new_ids.add(finding.id)
    return finding


def _causes(findings: FindingSet, run: SuiteRun, job: CiJob) -> list[Cause]:
    if job.reading is None or not job.reading.failures:
        return []
    return owners.causes_of(findings, run, job, [finding for finding, _ in _red_in_job(findings, run, job)])


def _record_red_job(findings: FindingSet, run: SuiteRun, job: CiJob, found: list[Cause]) -> set[str]:
    """Note each cause of a red job on its finding. Return those findings' ids."""
    were_red = _red_in_job(findings, run, job)
    here = [finding for finding, _ in were_red]
    if not found:
        # Without a log, assume that it fails as it did.
        for same, red in were_red:
            _replace_job_result(findings, same, red, red.but(is_quality_gate=job.is_quality_gate))
        if here:
            return {finding.id for finding in here}
        unread = Failure(message=f"{without_matrix_cell(job.label)} is red, with no log", failure_class="none")
        found = [Cause((key_of_job(run.suite, job.name),), (unread,))]

    candidates = owners.owners_of(findings, found, here, run, job)
    known = {owner.id for listed in candidates for owner in listed}
    # Only a finding with no test can be continued by a cause with other keys.
    unclaimed = {f.id: f for f in here if f.id not in known and f.problem and not f.problem.failures[0].test}
    explained: set[str] = set()
    for cause, listed in zip(found, candidates, strict=True):
        finding = next((findings.named(owner.id) for owner in listed if owner.id not in explained), None)
        others = list(unclaimed.values())
        if finding and (logless := owners.logless_finding_for(findings, finding, others)):
            explained.add(finding.id)
            findings.remove(finding)
            finding = findings.put(logless, sorted(finding.names))
        finding = finding or next((other for other in others if owners.continues(other, cause)), None)
        finding = _finding_for(findings, cause, finding)
        problem = _updated_problem(finding, cause, run, job, alone=len(found) == 1)
        explained.add(findings.put(finding.but(problem=problem), cause.fingerprints).id)
        unclaimed.pop(finding.id, None)
    return explained


def _updated_problem(
    finding: Finding,
    cause: Cause,
    run: SuiteRun,
    job: CiJob,
    *,
    alone: bool,
    outcome: Literal["red", "passed"] = "red",
) -> Problem:
    result = JobResult(
        suite=run.suite,
        job=job.name,
        label=job.label,
        run=run.run,
        commit=run.commit,
        url=job.url,
        tests=tuple(redact(test) for test in cause.tests[:_MOST_TESTS]),
        tally=job.reading.tally if job.reading else None,
        spelled_as_in_reports=cause.failures[0].runner == "pytest"
        or bool(job.reading and job.reading.names_every_test),
        outcome=outcome,
        note=f"seen {run.off_branch}" if run.off_branch else "",
        steps=tuple(map(redact, job.steps)),
        failed_steps=tuple(redact(name) for name, ending in job.steps.items() if ending == "failed"),
        is_quality_gate=job.is_quality_gate,
        timed_out=job.timed_out,
        is_mass=cause.is_mass,
        event=run.event,
        is_only_in_event=outcome == "red" and events.fails_only_in_event(finding, run, job.name),
    )
    sample = tuple(_redacted(failure) for failure in cause.failures[:_SAMPLE_FAILURES])
    whole_excerpt = redact(job.reading.excerpt) if job.reading else ""
    own_excerpt = "\n".join(sample[0].detail.splitlines()[-EXCERPT_LINES:]) or sample[0].message
    new = Problem(
        title=redact(cause.title),
        failure_class=sample[0].failure_class,
        signature=cause.signature,
        output_key=output_key(sample[0]),
        failures=sample,
        excerpt=whole_excerpt if alone else own_excerpt,
        unread=job.reading is None,
        job_results=(result,),
        since=run.red_since,
        first_red=run.first_red,
        last_green=run.last_green,
        last_green_at=run.last_green_at,
        times_seen=run.run_count,
    )
    new = events.since_own_green_run(new, run) if result.is_only_in_event else new
    if (old := finding.problem) is None:
        return new
    if outcome == "red" and not old.red and finding.ci_outcomes and finding.ci_outcomes[-1].result != "failed":
        # A flaky test's episode outlasts its passes. Its dates and commits are those of its latest red runs.
        return new.but(job_results=_with_result(old, result), times_seen=old.times_seen + run.run_count)
    is_new_run = all((known.suite, known.run) != (run.suite, run.run) for known in old.job_results)
    problem = old.but(job_results=_with_result(old, result), times_seen=old.times_seen + is_new_run * run.run_count)
    # Only the first red job sets the text, so that it does not change with each matrix cell's wording.
    if problem.red[:1] != (result,) and not (old.unread and job.reading):
        return problem
    keeps_excerpt = old.excerpt_is_compared and (old.signature, old.output_key) == (new.signature, new.output_key)
    return problem.but(
        title=new.title,
        failure_class=new.failure_class,
        signature=new.signature,
        output_key=new.output_key,
        failures=new.failures,
        excerpt=old.excerpt if keeps_excerpt else new.excerpt,
        excerpt_is_compared=keeps_excerpt,
        unread=new.unread,
    )


def _with_result(problem: Problem, result: JobResult) -> tuple[JobResult, ...]:
    return tuple({(job.suite, job.job): job for job in (*problem.job_results, result)}.values())


def _redacted(failure: Failure) -> Failure:
    test = failure.test and redact(failure.test)
    return failure.but(test=test, message=redact(failure.message), detail=redact(failure.detail))


def _red_job_results(findings: FindingSet, suite: str) -> list[tuple[Finding, JobResult]]:
    live = (finding for finding in findings.with_problems() if finding.is_live)
    return [(f, job) for f in live if f.problem for job in f.problem.red if job.suite == suite]


def _red_in_job(findings: FindingSet, run: SuiteRun, job: CiJob) -> list[tuple[Finding, JobResult]]:
    return [(finding, red) for finding, red in _red_job_results(findings, run.suite) if red.job == job.name]


def _replace_job_result(findings: FindingSet, finding: Finding, old: JobResult, new: JobResult) -> None:
    current = findings.named(finding.id)
    assert current is not None and current.problem is not None
    job_results = tuple(new if job is old else job for job in current.problem.job_results)
    findings.put(current.but(problem=current.problem.but(job_results=job_results)))
