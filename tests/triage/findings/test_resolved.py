"""What a later run proves about a failure that it does not show."""

import pytest

from state.models.reading import Tally
from tests.triage.findings.builders import PORT, SLUG, ci, failure, job, morning, only, red, run, with_draft
from triage.evidence import CiJob

BEFORE = Tally(passed=3, failed=1)
BUILD = failure(None, "main.c:3:1: error: unknown type name 'token_t'", failure_class="build", runner="gcc")
INSTALL = failure(None, "No matching distribution found for left-pad", failure_class="dependency", runner="pip")
SKIPPED = CiJob("test", "CI / test", "inconclusive")


def after(first, later):
    stored = red(first)
    return morning(stored, ci(later)).ledger.finding(only(stored).id)


@pytest.mark.parametrize(
    ("later", "state"),
    [
        pytest.param(job(tally=Tally(passed=4)), "passed", id="green"),
        pytest.param(job(tally=Tally(passed=3)), "gone", id="one test fewer"),
        pytest.param(job(tally=Tally(passed=1), passed=(SLUG,)), "passed", id="fewer tests, but named as passed"),
        pytest.param(job(tally=Tally()), "inbox", id="a count of zero"),
        pytest.param(job(), "inbox", id="no sign of a test"),
        pytest.param(CiJob("test", "CI / test", "green"), "passed", id="green, log unread"),
        pytest.param(SKIPPED, "inbox", id="job skipped"),
        pytest.param(job(skipped=(SLUG,)), "inbox", id="test skipped"),
        pytest.param(job(names_every_test=True, passed=(PORT,)), "gone", id="test removed"),
        pytest.param(job(tally=Tally(passed=3, skipped=1)), "inbox", id="one more skip"),
        pytest.param(job(tally=Tally(passed=4, skipped=1)), "gone", id="one more skip and one more pass"),
        pytest.param(job(PORT, passed=(SLUG,)), "passed", id="named as passed"),
        pytest.param(job(PORT, tally=Tally(passed=4, failed=1)), "passed", id="another fails, more pass"),
        pytest.param(job(PORT, tally=BEFORE), "inbox", id="another fails, no more pass"),
        pytest.param(job(PORT), "inbox", id="suite stopped early"),
        pytest.param(job(BUILD), "inbox", id="build broke"),
        pytest.param(job(name="lint"), "gone", id="job removed"),
    ],
)
def test_a_failing_test(later, state):
    assert after(job(SLUG, tally=BEFORE), run(2, later)).state == state


@pytest.mark.parametrize(("later", "state"), [(job(), "passed"), (job(SLUG), "gone"), (job(INSTALL), "inbox")])
def test_a_build_error_is_gone_only_once_the_job_gets_further(later, state):
    assert after(job(BUILD), run(2, later)).state == state


def test_a_run_that_may_not_name_every_job_removes_none():
    assert after(job(SLUG), run(2, job(name="lint"), names_every_job=False)).state == "inbox"


def test_a_matrix_that_is_skipped_as_a_whole_removes_no_cell():
    assert after(job(SLUG, name="test (3.12)"), run(2, CiJob("test", "CI / test", "inconclusive"))).state == "inbox"


def test_a_pass_off_the_default_branch_is_noted_and_ends_nothing():
    finding = after(job(SLUG), run(2, job(), commit=None, off_branch="with uncommitted changes"))
    assert (finding.state, finding.problem.red[0].note) == ("inbox", "no longer fails with uncommitted changes")


def test_a_pass_names_its_commit():
    assert after(job(SLUG), run(2, job())).note == "ran green on commit2"


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        pytest.param(ci(run(2, job(tally=Tally(passed=3)))), ("vetoed", 1), id="fewer tests"),
        pytest.param(ci(run(2, job(names_every_test=True, passed=(PORT,)))), ("vetoed", 1), id="test removed"),
        pytest.param(ci(run(2, job(tally=Tally(passed=4, skipped=1)))), ("vetoed", 1), id="more skips"),
        pytest.param(ci(run(2, job(name="lint"))), ("vetoed", 1), id="job removed"),
        pytest.param(ci(removed_suites={"workflow:1": "it was removed"}), ("vetoed", 1), id="workflow removed"),
        pytest.param(ci(run(2, job(tally=Tally(passed=4)))), ("inbox", 2), id="passed"),
    ],
)
def test_a_veto_outlasts_its_tests_absence_and_ends_with_a_pass(between, expected):
    ended = morning(with_draft(red(job(SLUG, tally=BEFORE)), state="vetoed", pr_state="closed"), between)
    assert not ended.ledger.live
    returned = only(morning(ended, ci(run(3, job(SLUG)))))
    assert (returned.state, returned.episode) == expected


@pytest.mark.parametrize(
    ("later", "note"),
    [
        (run(2, job(PORT, tally=BEFORE)), "its job fails in another way, and this test was not seen to pass"),
        (run(2, job(INSTALL)), "its job fails in another way, and this test was not seen to pass"),
        (run(2, SKIPPED), "the workflow is green, but this job was not seen to pass"),
        (run(2, SKIPPED, other_red_events={""}), ""),
        (run(2, SKIPPED, job(BUILD, name="build")), ""),
    ],
)
def test_a_failure_that_a_later_run_does_not_show_says_why_it_stays(later, note):
    assert [red.note for red in after(job(SLUG, tally=BEFORE), later).problem.red] == [note]
