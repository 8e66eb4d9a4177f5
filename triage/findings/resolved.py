"""Decide what a later run proves about a failure that it does not show."""

from dataclasses import dataclass

from state.models.finding import Finding, JobResult
from state.models.reading import Reading, Tally
from triage.evidence import CiJob, SuiteRun
from triage.findings import check_ran, generic_errors
from triage.findings.fingerprint import key_of_test, without_matrix_cell

# A job that now fails at a later stage got past the earlier ones.
_STAGES = {"none": 0, "infra": 0, "dependency": 1, "build": 2, "lint": 3, "test": 3}


@dataclass(frozen=True)
class JobTests:
    """The keys of the tests that one job names."""

    failed: frozenset[str]
    passed: frozenset[str]
    skipped: frozenset[str]
    skipped_ids: frozenset[str]
    only_tests_failed: bool

    @classmethod
    def of(cls, job: CiJob) -> "JobTests":
        reading = job.reading or Reading(outcome="unknown")
        return cls(
            failed=frozenset(key_of_test(failure.test) for failure in reading.failures if failure.test),
            passed=frozenset(map(key_of_test, (*reading.passed, *reading.flaky))),
            skipped=frozenset(map(key_of_test, reading.skipped)),
            skipped_ids=frozenset(reading.skipped),
            only_tests_failed=all(failure.test for failure in reading.failures),
        )

    def has_failing(self, tests: tuple[str, ...]) -> bool:
        return not self.failed.isdisjoint(map(key_of_test, tests))


def after_job(finding: Finding, red: JobResult, run: SuiteRun, job: CiJob, seen: JobTests) -> JobResult:
    """Update a red result from a later run of its job that lacks the failure: passed, gone, or still red."""
    assert finding.problem is not None
    if job.result == "inconclusive":
        is_in_doubt = run.green and red.event not in run.other_red_events
        return red.but(note="the workflow is green, but this job was not seen to pass") if is_in_doubt else red
    reading = job.reading or Reading(outcome="unknown")
    named_as_passed = bool(red.tests) and seen.passed.issuperset(map(key_of_test, red.tests))
    is_in_doubt = job.result == "green" and not named_as_passed
    if is_in_doubt and (not_run := check_ran.without_a_run(finding.problem, red, job, run.at)):
        later = not_run
    elif red.tests:
        later = _after_tests(red, job, reading, seen, is_rerun=bool(run.commit) and run.commit == red.commit)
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
    return red.absent(note) if red.job else red.but(outcome="gone", note=note)


def _after_tests(red: JobResult, job: CiJob, reading: Reading, seen: JobTests, *, is_rerun: bool) -> JobResult:
    tests = {key_of_test(test) for test in red.tests}
    before, now = red.tally, reading.tally
    # A suite that stopped early, or did not load a file, may not have reached the test.
    ran_to_end = job.result == "green" or (now is not None and seen.only_tests_failed)
    still = tests & seen.failed
    if red.is_mass and job.result == "red":
        is_over = still or ran_to_end or (before is None and seen.only_tests_failed)
        return red.but(outcome="gone", note="few of its tests still fail; each is listed") if is_over else red
    if still and job.result == "green":
        return red.but(note="its job is green, but the test still fails", green_elsewhere=False)
    if still:
        if len(tests) > 1:
            how = "fail for other reasons" if len(still) > 1 else "fails for another reason"
            return red.but(outcome="gone", note=f"that error is gone; {len(still)} of its tests {how}")
        return red.but(note="now hidden by a wider failure")
    # A parameter that was always skipped says nothing about the ones that failed.
    if not seen.skipped_ids.isdisjoint(red.tests) or (tests - seen.passed) & seen.skipped:
        return red.but(note="the test is skipped now, not fixed", green_elsewhere=False)
    if tests <= seen.passed:
        return red.but(outcome="passed")
    if reading.names_every_test and red.spelled_as_in_reports and ran_to_end:
        some_passed = tests & seen.passed
        return red.but(outcome="passed") if some_passed else red.absent("the test was removed")
    if before and now and now.skipped > before.skipped:
        note = "it no longer fails, but more tests are skipped"
        return red.absent(note) if job.result == "green" and now.passed > before.passed else red.but(note=note)
    ran_more = before and now and now.passed > before.passed
    if job.result != "green" and not (ran_more and ran_to_end):
        return red.but(note="its job fails in another way, and this test was not seen to pass")
    # A rerun of one commit may take only the tests that failed.
    if before and now and _tests_run(now) < _tests_run(before) and not is_rerun:
        note = f"it no longer fails, but fewer tests ran: {_tests_run(now)}, down from {_tests_run(before)}"
        return red.absent(note)
    return red.but(outcome="passed")


def _tests_run(tally: Tally) -> int:
    return tally.passed + tally.failed


def _after_other_error(finding: Finding, red: JobResult, reading: Reading) -> JobResult:
    assert finding.problem is not None
    old = finding.problem.failures[0]
    for new in reading.failures:
        if not generic_errors.may_continue(finding, new):
            return red.but(outcome="gone", note="its job now fails with other output")
        same_tool = new.runner is not None and new.runner == old.runner
        if same_tool or _STAGES[new.failure_class] > _STAGES[old.failure_class]:
            return red.but(outcome="gone", note="its job gets past this now, and fails on something else")
    return red
