"""Which runs and checks count as CI, and which cancelled jobs timed out."""

from dataclasses import replace
from datetime import timedelta

import pytest
from pydantic import ValidationError

from state.cause_text import why_it_broke
from state.config.project import Config
from state.models.triage_state import TriageState
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log
from triage.plan.notify import notices

RED, GREEN = {"test": Job("failure", pytest_log(SLUG))}, {"test": Job("success", pytest_log(passed=4))}
DAY = timedelta(days=1)
QUEUE = {"event": "merge_group", "branch": "gh-readonly-queue/main/pr-7-abc"}


def test_only_runs_of_the_branchs_own_code_count_until_the_config_lets_in_more(morning):
    hub = morning.hub
    for event in ("push", "schedule", "workflow_dispatch", "dynamic", "issue_comment", "workflow_run", "issues"):
        hub.add_run(event, RED, event=event)
    hub.add_run("old release", RED, event="workflow_dispatch", created_at=hub.now - 80 * DAY)
    morning()
    assert {job.label for job in morning.jobs} == {"push / test", "schedule / test", "workflow_dispatch / test"}
    assert morning.is_quiet()
    morning.config = Config(events=("workflow_run", "workflow_dispatch"))
    morning()
    assert {job.label for job in morning.jobs} == {"workflow_run / test", "old release / test"}


@pytest.mark.parametrize("event", ["pull_request", "work*"])
def test_the_config_refuses_an_event_that_cannot_count(event):
    with pytest.raises(ValidationError, match="event"):
        Config(events=(event,))


def test_a_green_run_from_a_comment_does_not_end_a_failure(morning):
    morning.hub.add_run("CI", RED)
    morning()
    morning.hub.add_run("CI", GREEN, event="issue_comment")
    assert len(morning()) == 1


@pytest.mark.parametrize(("pushed", "left"), [(None, []), (GREEN, []), (RED, [(SLUG,)])])
def test_a_finding_that_an_earlier_version_made_from_a_comments_run_is_gone(morning, pushed, left):
    if pushed:
        morning.hub.add_run("CI", pushed)
    morning.hub.add_run("CI", RED | {"bot": Job("failure", pytest_log(PORT))}, event="issue_comment")
    morning.config = Config(events=("issue_comment",))
    assert len(morning()) == 2
    ledger, morning.config = morning.stored.ledger, Config()
    marks = {number: mark.but(event="", started_at=None) for number, mark in ledger.actions.marks.items()}
    morning.stored = TriageState(ledger.but(actions=ledger.actions.but(marks=marks, events=())))
    assert [finding.problem.tests for finding in morning()] == left
    assert morning.states.count("gone") == 2 - len(left)
    assert morning.is_quiet()


def test_a_red_manual_run_stops_counting_when_it_is_old(morning):
    morning.hub.add_run("Release", RED, event="workflow_dispatch")
    assert len(morning()) == 1
    morning.hub.advance(15 * DAY)
    morning()
    assert morning.states == ["gone"]


def test_the_merge_queue_counts_for_a_workflow_with_no_pushes_and_a_commit_that_merged(morning):
    hub = morning.hub
    hub.add_run("Both", GREEN)
    hub.add_run("Both", RED, **QUEUE)
    hub.add_run("Queue", {"test": Job("failure", pytest_log(PORT))}, **QUEUE)
    hub.add_run("Queue", RED, sha="1" * 40, **QUEUE)
    assert [finding.problem.tests for finding in morning()] == [(PORT,)]
    assert morning.is_quiet()


def test_quality_gates_are_told_from_other_checks(morning):
    for context in ("codecov/patch", "coverage/coveralls", "codeclimate/diff-coverage", "ci/circleci: test"):
        morning.hub.add_status(context, "failure", description="It failed")
    morning.hub.add_check_run("Code Analysis", "failure", app="sonarqubecloud")
    morning.hub.add_check_run("Codacy Static Code Analysis", "failure", app="other")
    morning.hub.add_check_run("coverage", "failure", text=pytest_log(SLUG))
    morning()
    assert len(morning.jobs) == 7
    assert sorted(job.name for job in morning.jobs if not job.is_quality_gate) == ["ci/circleci: test", "coverage"]


def test_two_apps_checks_of_one_name_are_two_checks(morning):
    morning.hub.add_check_run("build", "failure", app="one", text=pytest_log(SLUG))
    morning.hub.add_check_run("build", "success", app="two")
    assert len(morning()) == 1
    morning.hub.add_check_run("build", "success", app="two")
    assert (len(morning()), len(morning.jobs)) == (1, 1)


HUNG = Job.timed_out("Starting the server", step="Integration tests")
SAID_IN_LOG = "##[error]The job running on runner 2 has exceeded the maximum execution time of 7 minutes."


@pytest.mark.parametrize(
    ("job", "refusal"),
    [
        (replace(HUNG, minutes=0), None),
        (HUNG, 403),
        (HUNG, 404),
        (replace(HUNG, minutes=7, log=SAID_IN_LOG), 403),
        (replace(HUNG, log_status=410), None),
    ],
)
def test_a_time_out_is_red_by_its_annotation_its_duration_or_its_log(morning, job, refusal):
    if refusal:
        morning.hub.fail("GET", "/annotations$", refusal)
    morning.hub.add_run("CI", GREEN)
    morning.hub.add_run("CI", {"test": job, "all-green": Job("failure")}, conclusion="cancelled")
    (finding,) = morning()
    assert finding.problem.title == "CI / test timed out in the step Integration tests"
    assert morning.is_quiet()


def test_a_time_out_is_news_in_a_steady_job_and_is_not_blamed_on_the_runner(morning):
    morning.hub.add_run("CI", GREEN)
    morning.hub.add_run("CI", {"test": Job.timed_out("....")})
    (finding,) = morning()
    assert [notice.kind for notice in notices(morning.stored.ledger, morning.config)] == ["red"]
    assert why_it_broke(finding) == ""


def test_jobs_that_github_never_started_are_one_outage_with_its_reason(morning):
    reason = "The job was not started because your spending limit needs to be increased."
    refused = Job("failure", log_status=404, steps={}, annotations=(reason,))
    morning.hub.add_run("CI", {"test": refused, "lint": refused})
    (finding,) = morning()
    assert (finding.problem.title, finding.problem.is_outage, len(finding.problem.red)) == (reason, True, 2)


def test_a_step_that_failed_is_no_outage_although_its_log_has_expired(morning):
    expired = Job("failure", log_status=410, annotations=("Process completed with exit code 1.",))
    morning.hub.add_run("CI", {"test": expired})
    assert [(finding.problem.unread, finding.problem.is_outage) for finding in morning()] == [(True, False)]


def test_a_time_out_names_the_test_that_was_running(morning):
    log = f"======== test session starts ========\ncollected 2 items\n\n{PORT} PASSED [ 50%]\n{SLUG} "
    morning.hub.add_run("CI", {"test": Job.timed_out(log)})
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]


@pytest.mark.parametrize(
    ("job", "refusal"),
    [
        (Job.cancelled(why="The operation was canceled.", minutes=5.2), None),
        (Job.cancelled(minutes=10), None),
        (Job.cancelled(why="Canceling since a higher priority waiting request for ci exists", minutes=10), None),
        (Job.cancelled(minutes=7), 403),
    ],
)
def test_a_cancellation_is_not_red_and_is_looked_at_once(morning, job, refusal):
    if refusal:
        morning.hub.fail("GET", "/annotations$", refusal)
    morning.hub.add_run("CI", {"test": job})
    assert morning() == []
    assert morning.is_quiet()


def test_without_annotations_a_failed_cell_or_a_later_run_explains_a_cancellation(morning):
    hub, stopped = morning.hub, Job.cancelled(minutes=10.1)
    hub.fail("GET", "/annotations$", 403)
    hub.add_run("Matrix", {"test (1)": replace(RED["test"], minutes=10), "test (2)": stopped})
    hub.add_run("Superseded", {"test": stopped}, created_at=hub.now - timedelta(minutes=10))
    hub.add_run("Superseded", status="in_progress")
    morning()
    assert [job.label for job in morning.jobs if job.result == "red"] == ["Matrix / test (1)"]


STOPPED = Job.cancelled(minutes=3)


@pytest.mark.parametrize(
    "failed", [RED["test"], Job.cancelled(pytest_log(SLUG), steps={"Test": "failure", "Cancel the run": "cancelled"})]
)
def test_a_job_that_failed_before_its_run_was_cancelled_is_red_until_it_passes(morning, failed):
    hub = morning.hub
    hub.add_run("CI", GREEN)
    morning()
    hub.add_run("CI", {"test": failed, "slow": STOPPED, "all-green": Job("failure")}, conclusion="cancelled")
    newer = hub.add_run("CI", status="in_progress", sha="2" * 40)
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]
    assert morning.is_quiet()
    hub.finish(newer, GREEN)
    morning()
    assert morning.states == ["passed"]


def test_a_job_that_fails_because_its_run_was_cancelled_is_not_red(morning):
    jobs = {"test": STOPPED, "all-green": Job("failure"), "coverage": Job("failure", "Error: no data to combine")}
    run = morning.hub.add_run("CI", jobs, conclusion="cancelled")
    run.latest.jobs["coverage"].started_at += timedelta(minutes=3)
    assert morning() == []
    assert morning.is_quiet()


def test_a_job_that_is_allowed_to_fail_does_not_make_a_cancelled_run_red(morning):
    morning.hub.add_run("CI", GREEN | {"nightly": RED["test"]}, conclusion="success")
    morning()
    morning.hub.add_run("CI", {"test": STOPPED, "nightly": RED["test"]}, conclusion="cancelled")
    assert morning() == []
    assert morning.is_quiet()


def test_a_cancelled_runs_failure_that_passed_in_the_next_cancelled_run_is_not_red(morning):
    morning.hub.add_run("CI", RED | {"slow": STOPPED}, conclusion="cancelled")
    morning.hub.add_run("CI", GREEN | {"slow": STOPPED}, sha="2" * 40)
    assert morning() == []
    assert morning.is_quiet()


@pytest.mark.parametrize(
    ("event", "jobs", "has_other_ci", "is_named"),
    [
        ("workflow_run", GREEN, False, True),
        ("issue_comment", GREEN, False, True),
        ("pull_request", RED, False, False),
        ("repository_dispatch", RED, True, True),
        ("workflow_run", GREEN, True, False),
        ("issue_comment", RED, True, False),
    ],
)
def test_a_run_names_an_ignored_workflow_that_may_be_ci_for_free(morning, caplog, event, jobs, has_other_ci, is_named):
    if has_other_ci:
        morning.hub.add_run("Build", GREEN)
    morning.hub.add_run("Tests", jobs, event=event)
    morning()
    caplog.clear()
    assert morning.is_quiet()
    assert (f"Tests, which runs on {event}" in caplog.text and f"add {event} to `events`" in caplog.text) == is_named


def test_a_job_that_is_allowed_to_fail_is_no_finding_until_it_alone_makes_the_run_red(morning):
    nightly = {"nightly": Job("failure", pytest_log(PORT))}
    morning.hub.add_run("CI", GREEN | nightly, conclusion="success")
    morning()
    for number in (2, 3):
        morning.hub.advance(DAY)
        morning.hub.add_run("CI", RED | nightly, sha=f"{number:040}")
        assert [finding.problem.tests for finding in morning()] == [(SLUG,)]
    assert morning.is_quiet()
    morning.hub.add_run("CI", GREEN | nightly, sha="4" * 40)
    assert [finding.problem.tests for finding in morning()] == [(PORT,)]


@pytest.mark.parametrize(("red_on", "green_on"), [("schedule", "push"), ("push", "workflow_dispatch")])
def test_a_job_is_gone_only_when_a_run_of_its_own_event_lacks_it(morning, red_on, green_on):
    morning.hub.add_run("CI", GREEN | {"windows": RED["test"]}, event=red_on)
    morning()
    morning.hub.add_run("CI", GREEN, event=green_on, sha="2" * 40)
    assert len(morning()) == 1
    morning.hub.add_run("CI", GREEN, event=red_on, sha="2" * 40)
    morning()
    assert morning.states == ["gone"]


@pytest.mark.parametrize(
    ("log", "is_gate"),
    [
        ("Coverage failure: total of 99 is less than fail-under=100", True),
        ("ERROR: Coverage for lines (80%) does not meet global threshold (90%)", True),
        (
            'PASS a.test.js\nJest: "global" coverage threshold for branches (90%) not met: 85%\n'
            "Test Suites: 1 passed, 1 total\nTests:       4 passed, 4 total\n ELIFECYCLE  Test failed.",
            True,
        ),
        ("Line coverage (80.00%) is below the expected minimum coverage (90.00%).", True),
        ("ERROR: QUALITY GATE STATUS: FAILED - View details on https://sonar.example/widgets", True),
        ("ModuleNotFoundError: No module named 'coverage'", False),
        (pytest_log(SLUG) + "Coverage failure: total of 99 is less than fail-under=100", False),
    ],
)
def test_a_job_or_a_check_that_only_missed_a_threshold_is_a_gate(morning, log, is_gate):
    morning.hub.add_run("CI", {"test": Job("failure", log)})
    morning.hub.add_check_run("unit", "failure", text=log)
    morning()
    assert [job.is_quality_gate for job in morning.jobs] == [is_gate, is_gate]
    assert morning.is_quiet()


@pytest.mark.parametrize("failing", [[SLUG], [(test, "ImportError: no module named slugs") for test in (SLUG, PORT)]])
def test_tests_that_still_fail_in_a_green_job_stay_open(morning, failing):
    for number, conclusion in enumerate(("failure", "success")):
        morning.hub.add_run("CI", {"test": Job(conclusion, pytest_log(*failing))}, sha=f"{number:040}")
        (finding,) = morning()
    assert [job.note for job in finding.problem.red] == ["its job is green, but the test still fails"]
