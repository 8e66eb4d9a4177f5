"""What makes a finding flaky, and what ends that."""

import pytest

from tests.triage.findings.builders import DAY, HOUR, NOW, SLUG, ci, failure, job, morning, only, red, run
from triage.findings import flakiness

RERUN = run(1, job(), run="1.2")


def history(results, apart=HOUR):
    """One run for each letter: F fails and P passes."""
    return ci(
        *(run(n, job(SLUG) if result == "F" else job(), at=NOW + n * apart) for n, result in enumerate(results, 2))
    )


def test_a_pass_on_the_commit_that_failed_is_flaky_and_no_fix():
    finding = only(morning(red(), ci(RERUN)))
    assert (finding.state, finding.flaky, flakiness.rate(finding)) == (
        "inbox",
        "it passed on a rerun of commit1",
        (1, 2),
    )


@pytest.mark.parametrize(
    "outside",
    [
        failure(None, "Connection reset", failure_class="infra"),
        failure(message="ModuleNotFoundError: No module named 'x'"),
    ],
)
def test_what_was_fixed_outside_the_repository_is_gone_and_not_flaky(outside):
    finding = only(morning(red(job(outside)), ci(RERUN)))
    assert (finding.state, finding.flaky) == ("gone", "")


def test_a_test_that_the_runner_retried_is_flaky_in_a_green_run():
    finding = only(red(job(flaky=(SLUG,))))
    assert (finding.state, finding.flaky) == ("inbox", "it passed on a retry")


@pytest.mark.parametrize(
    ("results", "apart", "is_flaky"), [("FPF", HOUR, False), ("FPFPF", HOUR, True), ("FPFPF", 4 * DAY, True)]
)
def test_a_third_streak_of_failures_within_the_window_is_flaky(results, apart, is_flaky):
    assert bool(only(morning(None, history(results, apart))).flaky) is is_flaky


@pytest.mark.parametrize(("results", "is_flaky"), [("F", True), ("FF", False), ("PFF", True), ("PFFF", False)])
def test_three_failures_in_a_row_are_no_longer_flaky(results, is_flaky):
    assert bool(only(morning(morning(red(), ci(RERUN)), history(results))).flaky) is is_flaky


@pytest.mark.parametrize(("days", "state"), [(13, "inbox"), (14, "passed")])
def test_it_ends_after_14_clean_days(days, state):
    assert only(morning(morning(red(), ci(RERUN)), now=NOW + days * DAY)).state == state


def test_the_rate_counts_the_passes_before_the_first_failure():
    first = run(1, job(SLUG), earlier_greens=(NOW - 20 * DAY, NOW - 2 * DAY, NOW - DAY))
    assert flakiness.rate(only(morning(None, ci(first)))) == (1, 3)
