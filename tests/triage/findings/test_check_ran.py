"""A green job resolves a finding only if it ran the check."""

from dataclasses import replace

import pytest

from state.models.reading import Reading, Tally
from tests.triage.findings.builders import DAY, NOW, SLUG, ci, failure, job, morning, only, red, run, with_draft
from triage.evidence import CiJob

UNREAD_LOG = CiJob("test", "CI / test", "green")
COUNTED = Tally(passed=1, failed=1)


def with_steps(ci_job, text):
    """`text` is like `Checkout, Tests!, Deploy?`, where ! failed and ? was skipped."""
    endings = {"!": "failed", "?": "skipped"}
    return replace(ci_job, steps={s.rstrip("!?"): endings.get(s[-1], "passed") for s in text.split(", ") if s})


def state_after(first, later):
    return only(morning(red(first), ci(run(2, later)))).state


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        ("Checkout, Unit, Deploy?", "passed"),
        ("Checkout, Unit?, Deploy", "inbox"),
        ("Checkout, Renamed, Deploy?", "passed"),
        ("Checkout, Renamed?, Deploy", "inbox"),
        ("New, Checkout, Renamed?, Deploy", "inbox"),
        ("New?, Checkout, Renamed, Deploy", "passed"),
        ("Checkout, Restore cache, Renamed?, Deploy", "inbox"),
        ("Checkout, Deploy, Renamed and moved", "passed"),
        ("Checkout, Deploy", "gone"),
        ("", "passed"),
    ],
)
@pytest.mark.parametrize("failing", [SLUG, failure(None, "a.py:1:1: F401 unused", failure_class="lint")])
def test_the_step_that_failed_must_run(failing, steps, state):
    assert state_after(with_steps(job(failing), "Checkout, Unit!, Deploy?"), with_steps(UNREAD_LOG, steps)) == state


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        ("Checkout, Run tests?, Upload test results", "inbox"),
        ("Checkout, Run tests, Upload test results?", "passed"),
        ("Checkout, Run tests, Slow tests?", "passed"),
        ("Checkout, make, Deploy?", "passed"),
    ],
)
def test_a_finding_stored_without_its_step_goes_by_the_steps_names(steps, state):
    assert state_after(job(SLUG), with_steps(UNREAD_LOG, steps)) == state


def test_a_test_named_as_passed_has_passed_in_whichever_step():
    later = with_steps(job(passed=(SLUG,)), "Unit?, All")
    assert state_after(with_steps(job(SLUG), "Unit!, All?"), later) == "passed"


@pytest.mark.parametrize(
    ("first", "later"),
    [
        pytest.param(job(SLUG), job(), id="a runner that never counts"),
        pytest.param(job(failure(runner="gradle"), tally=COUNTED), job(), id="one that counts only when red"),
        pytest.param(job(SLUG, tally=COUNTED), UNREAD_LOG, id="expired log"),
        pytest.param(job(SLUG, tally=COUNTED), replace(job(), reading=Reading(outcome="unreadable")), id="empty log"),
        pytest.param(job(SLUG, tally=COUNTED), job(notices=("The middle was cut.",)), id="cut log"),
    ],
)
def test_a_fix_resolves_where_no_count_is_to_be_expected(first, later):
    assert state_after(first, later) == "passed"


def test_runs_without_the_check_keep_the_draft_and_make_nothing_flaky():
    failing, skipping = with_steps(job(SLUG, tally=COUNTED), "Unit!"), with_steps(job(), "Unit?")
    stored = with_draft(red(failing))
    for number, later in enumerate([skipping, failing, job(), failing, skipping], start=2):
        stored = morning(stored, ci(run(number, later)))
    finding = only(stored)
    assert (finding.episode, finding.lane.pr, finding.flaky) == (1, 7, "")
    assert finding.problem.red[0].note == "its job is green, but skipped the step Unit"
    assert only(morning(stored, ci(run(9, with_steps(job(tally=Tally(passed=2)), "Unit"))))).state == "passed"


@pytest.mark.parametrize(("days", "tally", "state"), [(13, None, "inbox"), (14, None, "gone"), (14, Tally(), "inbox")])
def test_a_job_that_may_hide_its_tests_ends_it_in_time_and_without_a_pass(days, tally, state):
    silent = morning(red(job(SLUG, tally=COUNTED)), ci(run(2, job(tally=tally))))
    assert only(morning(silent, ci(run(3, job(tally=tally), at=NOW + days * DAY)))).state == state


def test_a_test_that_is_left_out_by_turns_is_not_flaky():
    fewer, failing = job(tally=Tally(passed=1)), job(SLUG, tally=COUNTED)
    runs = (run(number, later) for number, later in enumerate([fewer, failing, fewer, failing], start=2))
    assert only(morning(red(failing), ci(*runs))).flaky == ""


def test_a_rerun_of_only_the_failed_tests_is_flaky():
    assert only(morning(red(job(SLUG, tally=COUNTED)), ci(run(1, job(tally=Tally(passed=1)), run="1.2")))).flaky


def test_a_step_that_runs_only_after_a_failure_need_not_run_again():
    assert (
        state_after(with_steps(job(SLUG), "Unit!, Dump logs!"), with_steps(UNREAD_LOG, "Unit, Dump logs?")) == "passed"
    )


@pytest.mark.parametrize(("later", "state"), [("Unit?", "inbox"), ("Deploy?", "gone")])
def test_only_a_guessed_step_stops_counting_after_14_days(later, state):
    stored = morning(red(with_steps(job(SLUG), "Unit!")), ci(run(2, with_steps(UNREAD_LOG, later))))
    skipped_again = replace(run(3, with_steps(UNREAD_LOG, later)), at=NOW + 20 * DAY)
    assert only(morning(stored, ci(skipped_again))).state == state
