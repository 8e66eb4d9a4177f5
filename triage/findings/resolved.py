"""Decide what a later run proves about a failure that it does not show."""

from state.models.finding import Finding, JobResult
from state.models.reading import Reading
from triage.evidence import CiJob, SuiteRun
from triage.findings.fingerprint import key_of_test, without_matrix_cell

# A job that now fails at a later stage got past the earlier ones.
_STAGES = {"none": 0, "infra": 0, "dependency": 1, "build": 2, "lint": 3, "test": 3}


def after_job(finding: Finding, red: JobResult, run: SuiteRun, job: CiJob) -> JobResult:
    """Update a red result from a later run of its job that lacks the failure: passed, gone, or still red."""
    if job.result == "inconclusive":
        return red
    reading = job.reading or Reading(outcome="unknown")
    if red.tests:
        later = _after_tests(red, job, reading)
    else:
        later = red.but(outcome="passed") if job.result == "green" else _after_other_error(finding, red, reading)
    if later.outcome == "red":
        return later
    if run.off_branch:
        return red.but(green_elsewhere=True, note=f"no longer fails {run.off_branch}")
    if later.outcome == "gone":
        return later
    return red.but(outcome="passed", note=f"ran green on {run.commit[:7]}" if run.commit else "ran green")


def after_job_vanished(red: JobResult, run: SuiteRun) -> JobResult:
    """Update a red result from a later run that lacks its job."""
    # A matrix that is skipped as a whole shows as one job without its cells.
    name = without_matrix_cell(red.job)
    cells = [job for job in run.jobs if without_matrix_cell(job.name) == name]
    if not run.names_every_job or any(job.result == "inconclusive" for job in cells):
        return red
    note = "its job was removed or filtered out" if red.job else "the workflow starts again"
    return red.but(outcome="gone", note=note)


def _after_tests(red: JobResult, job: CiJob, reading: Reading) -> JobResult:
    tests = {key_of_test(test) for test in red.tests}
    passed = {key_of_test(test) for test in (*reading.passed, *reading.flaky)}
    if still := tests & {key_of_test(failure.test) for failure in reading.failures if failure.test}:
        if len(tests) > 1:
            return red.but(outcome="gone", note=f"that error is gone; {len(still)} of its tests fail for other reasons")
        return red.but(note="now hidden by a wider failure")
    # A parameter that was always skipped says nothing about the ones that failed.
    if set(red.tests) & set(reading.skipped) or (tests - passed) & {key_of_test(test) for test in reading.skipped}:
        return red.but(note="the test is skipped now, not fixed", green_elsewhere=False)
    if tests <= passed:
        return red.but(outcome="passed")
    ran_to_end = job.result == "green" or _only_tests_failed(reading)
    if reading.names_every_test and red.spelled_as_in_reports and ran_to_end:
        return red.but(outcome="passed") if tests & passed else red.but(outcome="gone", note="the test was removed")
    before, now = red.tally, reading.tally
    if before and now and now.skipped > before.skipped:
        note = "it no longer fails, but more tests are skipped"
        return red.but(note=note, outcome="gone" if job.result == "green" and now.passed > before.passed else "red")
    ran_more = before and now and now.passed > before.passed
    return red.but(outcome="passed") if job.result == "green" or (ran_more and _only_tests_failed(reading)) else red


def _only_tests_failed(reading: Reading) -> bool:
    """Say whether the suite ran to its end and loaded every file. Otherwise it may not have reached the test."""
    return reading.tally is not None and all(failure.test for failure in reading.failures)


def _after_other_error(finding: Finding, red: JobResult, reading: Reading) -> JobResult:
    assert finding.problem is not None
    old = finding.problem.failures[0]
    for new in reading.failures:
        same_tool = new.runner is not None and new.runner == old.runner
        if same_tool or _STAGES[new.failure_class] > _STAGES[old.failure_class]:
            return red.but(outcome="gone", note="its job gets past this now, and fails on something else")
    return red
