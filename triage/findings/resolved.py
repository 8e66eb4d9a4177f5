"""What a later run proves about a failure that it does not show."""

from state.models.finding import Finding, JobResult
from state.models.reading import Reading
from triage.evidence import CiJob, SuiteRun
from triage.findings.fingerprint import key_of_test, without_matrix_cell

# A job that now fails at a later stage got past the earlier ones.
_STAGES = {"none": 0, "infra": 0, "dependency": 1, "build": 2, "lint": 3, "test": 3}


def after_job(finding: Finding, seen: JobResult, run: SuiteRun, job: CiJob) -> JobResult:
    if job.result == "inconclusive":
        return seen
    reading = job.reading or Reading(outcome="unknown")
    if seen.tests:
        later = _after_tests(seen, job, reading)
    else:
        later = seen.but(outcome="passed") if job.result == "green" else _after_other_error(finding, seen, reading)
    if later.outcome == "red":
        return later
    if run.elsewhere:
        return seen.but(green_elsewhere=True, note=f"no longer fails {run.elsewhere}")
    if later.outcome == "gone":
        return later
    return seen.but(outcome="passed", note=f"ran green on {run.commit[:7]}" if run.commit else "ran green")


def after_job_vanished(seen: JobResult, run: SuiteRun) -> JobResult:
    # A matrix that is skipped as a whole shows as one job without its cells.
    name = without_matrix_cell(seen.job)
    cells = [job for job in run.jobs if without_matrix_cell(job.name) == name]
    if not run.names_every_job or any(job.result == "inconclusive" for job in cells):
        return seen
    return seen.but(
        outcome="gone", note="its job was removed or filtered out" if seen.job else "the workflow starts again"
    )


def _after_tests(seen: JobResult, job: CiJob, reading: Reading) -> JobResult:
    tests = {key_of_test(test) for test in seen.tests}
    passed = {key_of_test(test) for test in (*reading.passed, *reading.flaky)}
    if still := tests & {key_of_test(failure.test) for failure in reading.failures if failure.test}:
        if len(tests) > 1:
            return seen.but(
                outcome="gone", note=f"that error is gone; {len(still)} of its tests fail for other reasons"
            )
        return seen.but(note="now hidden by a wider failure")
    # A parameter that was always skipped says nothing about the ones that failed.
    if set(seen.tests) & set(reading.skipped) or (tests - passed) & {key_of_test(test) for test in reading.skipped}:
        return seen.but(note="the test is skipped now, not fixed", green_elsewhere=False)
    if tests <= passed:
        return seen.but(outcome="passed")
    if (
        reading.names_every_test
        and seen.spelled_as_in_reports
        and (job.result == "green" or _only_tests_failed(reading))
    ):
        return seen.but(outcome="passed") if tests & passed else seen.but(outcome="gone", note="the test was removed")
    before, now = seen.tally, reading.tally
    if before and now and now.skipped > before.skipped:
        note = "it no longer fails, but more tests are skipped"
        return seen.but(note=note, outcome="gone" if job.result == "green" and now.passed > before.passed else "red")
    ran_more = before and now and now.passed > before.passed
    return seen.but(outcome="passed") if job.result == "green" or (ran_more and _only_tests_failed(reading)) else seen


def _only_tests_failed(reading: Reading) -> bool:
    """A suite that was cut short, or could not load a file, may not have reached the test."""
    return reading.tally is not None and all(failure.test for failure in reading.failures)


def _after_other_error(finding: Finding, seen: JobResult, reading: Reading) -> JobResult:
    assert finding.problem is not None
    old = finding.problem.failures[0]
    for new in reading.failures:
        same_tool = new.runner is not None and new.runner == old.runner
        if same_tool or _STAGES[new.failure_class] > _STAGES[old.failure_class]:
            return seen.but(outcome="gone", note="its job gets past this now, and fails on something else")
    return seen
