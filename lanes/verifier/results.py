"""Read outcomes and errors from a run of the tests."""

from collections.abc import Sequence

from lanes.checkout import SuiteResult, TestOutcome
from lanes.checkout.test_id_match import stable_id
from state.markup import first_few, one_line
from state.models.reading import Failure
from triage.findings.fingerprint import key_of_test


def outcome(run: SuiteResult, test: str) -> TestOutcome | None:
    """Combine the cases of a test or a file. A skipped case does not spoil the others' pass."""
    found = {run.outcomes[name] for name in run.tests_named(test)}
    order: tuple[TestOutcome, ...] = ("failed", "passed", "skipped")
    return next((result for result in order if result in found), None)


def has_passed(run: SuiteResult, test: str) -> bool:
    """Tell whether a test passed, or is not among the failures of a whole run that names only those."""
    found = outcome(run, test)
    return found == "passed" or (found is None and not run.is_reported and run.tally is not None)


def is_green(run: SuiteResult) -> bool:
    return run.code == 0 and not run.timed_out


def tests_with(run: SuiteResult, result: TestOutcome) -> list[str]:
    return [test for test, found in run.outcomes.items() if found == result]


def failures_of(run: SuiteResult, test: str) -> list[Failure]:
    names = set(run.tests_named(test))
    return [failure for failure in run.reading.failures if failure.test and stable_id(failure.test) in names]


def passed_once(run: SuiteResult, test: str) -> bool:
    """Tell whether a test passed in any run of a command that runs it several times, whatever it did in the others."""
    return not set(run.tests_named(test)).isdisjoint(map(stable_id, run.reading.passed))


def error_in(run: SuiteResult, test: str | None = None) -> str | None:
    """Return the test's own error, or else the run's first."""
    failures = run.reading.failures
    own = [failure for failure in failures if failure.test == test]
    own += [failure for failure in failures if test and failure.test and key_of_test(failure.test) == key_of_test(test)]
    lines = [failure.message for failure in own or failures] or run.reading.excerpt.strip().splitlines()[-1:]
    return one_line(lines[0], 400) if lines else None


def listed(tests: Sequence[str]) -> str:
    return first_few([one_line(test) for test in tests])
