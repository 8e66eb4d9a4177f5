"""Judge by a runner's totals, where it does not name the tests that pass."""

import re
from dataclasses import dataclass
from typing import Literal

from lanes.checkout import SuiteResult
from lanes.verifier.results import tests_with
from state.markup import count

_NO_TOTALS = (
    "Let the command print its runner's usual summary, or name each test, as `--verbose` or a TAP reporter does."
)
# Runners count these among the failures, though they are no tests of their own.
_NOT_A_TEST = re.compile(r'"(?:before|after) (?:all|each)" hook|\b(?:setUp|tearDown)(?:Class|Module)$')
_FAILED_AFTER_PASSING = "done() called multiple times"


@dataclass(frozen=True)
class Objection:
    result: Literal["rejected", "unverified"]
    detail: str


def objection_to_totals(before: SuiteResult, after: SuiteResult) -> Objection | None:
    """Object unless as many tests ran as on the base, and no more were skipped. Failures are judged by name."""
    was, now = before.tally, after.tally
    if was is None or now is None or (now.failed and not any(failure.runner for failure in after.reading.failures)):
        where = "with the patch" if was else "on the base"
        return Objection("unverified", f"The command names no passes, and gave no totals {where}. {_NO_TOTALS}")
    not_loaded = sum(not failure.test for failure in after.reading.failures)
    ran_before = was.passed + min(was.failed, len(_failed_tests(before)))
    ran_now = now.passed + max(now.failed - not_loaded, 0)
    if ran_now < ran_before:
        detail = f"With the patch, only {count(ran_now, 'test')} ran, and {ran_before} did on the base."
        return Objection("rejected", detail)
    if now.skipped > was.skipped and not _are_named_and_new(before, after):
        detail = (
            f"With the patch, the runner reaches more tests and skips {now.skipped - was.skipped} more, without saying "
            "which. Let the command go on after a failure, or name each test, as `--verbose` does."
        )
        return Objection("unverified", detail)
    return None


def reaches_more_tests(before: SuiteResult, after: SuiteResult) -> bool:
    """Tell whether a test that fails only in `after` may be one that `before` never ran."""
    if before.tally is None or after.tally is None:
        return True
    was, now = (run.passed + run.skipped for run in (before.tally, after.tally))
    return now + len(_failed_tests(after)) > was + len(_failed_tests(before))


def has_more_runs(before: SuiteResult, after: SuiteResult) -> bool:
    """Tell whether the totals grew, skips included, as when the second half of `a && b` now starts."""
    was, now = before.tally, after.tally
    return bool(was and now and now.passed + now.failed + now.skipped > was.passed + was.failed + was.skipped)


def _failed_tests(run: SuiteResult) -> set[str]:
    failures = (failure for failure in run.reading.failures if _FAILED_AFTER_PASSING not in failure.message)
    return {failure.test for failure in failures if failure.test and not _NOT_A_TEST.search(failure.test)}


def _are_named_and_new(before: SuiteResult, after: SuiteResult) -> bool:
    """Tell whether each skipped test has a name, and none of them ran on the base."""
    skipped = tests_with(after, "skipped")
    is_each_named = after.tally is not None and len(skipped) == after.tally.skipped
    return is_each_named and all(before.outcomes.get(test, "skipped") == "skipped" for test in skipped)
