"""Questions that every check asks of a run."""

from collections.abc import Sequence

from lanes.checkout import Outcome, SuiteResult
from state.markup import first_few, one_line
from triage.findings.fingerprint import key_of_test


def outcome(run: SuiteResult, test: str) -> Outcome | None:
    """Of a test with parameters, or of a file: cases that are always skipped do not spoil the others' pass."""
    seen = {run.outcomes[name] for name in run.tests_named(test)}
    order: tuple[Outcome, ...] = ("failed", "passed", "skipped")
    return next((result for result in order if result in seen), None)


def is_green(run: SuiteResult) -> bool:
    return run.code == 0 and not run.timed_out


def having(run: SuiteResult, result: Outcome) -> list[str]:
    return [test for test, seen in run.outcomes.items() if seen == result]


def error_in(run: SuiteResult, test: str | None = None) -> str | None:
    """The test's own error, or else the run's first."""
    failures = run.reading.failures
    own = [failure for failure in failures if failure.test == test]
    own += [failure for failure in failures if test and failure.test and key_of_test(failure.test) == key_of_test(test)]
    lines = [failure.message for failure in own or failures] or run.reading.excerpt.strip().splitlines()[-1:]
    return one_line(lines[0], 400) if lines else None


def listed(tests: Sequence[str]) -> str:
    return first_few([one_line(test) for test in tests])
