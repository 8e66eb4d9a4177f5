"""Jobs and workflows keep their findings, an empty reply changes nothing, and a report stays with its job."""

from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, junit, pytest_log

RED, GREEN = Job("failure", pytest_log(SLUG)), Job("success", pytest_log(passed=4))
VAGUE = Job("failure", "##[error]Process completed with exit code 1.")
NEW_FILE = ".github/workflows/tests.yml"


def twin(conclusion):
    return Job(conclusion, pytest_log(SLUG) if conclusion == "failure" else pytest_log(passed=4), name="test")


def test_of_two_jobs_with_one_name_the_red_one_is_read_and_the_other_cannot_end_it(morning):
    morning.hub.add_run("CI", {"a": twin("failure"), "b": twin("success"), "lint": Job()})
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]
    assert [job.name == job.label.removeprefix("CI / ") for job in morning.jobs] == [False, False, True]
    for first, second, left in (("success", "failure", 1), ("success", "skipped", 1), ("success", "success", 0)):
        morning.hub.add_run("CI", {"a": twin(first), "b": twin(second)}, sha=f"{next(morning.hub.ids):040}")
        assert len(morning()) == left
    assert morning.states == ["passed"]


def test_a_job_carries_its_steps(morning):
    steps = {"Build": "success", "Test": "failure", "Upload": "skipped"}
    morning.hub.add_run("CI", {"test": Job("failure", steps=steps)})
    morning()
    assert list(morning.jobs[0].steps.items())[1:-1] == [("Build", "passed"), ("Test", "failed"), ("Upload", "skipped")]


@pytest.mark.parametrize("route", ["/actions/workflows$", "/actions/runs$", "/jobs$"])
@pytest.mark.parametrize("later", [RED, GREEN])
def test_lists_that_are_empty_for_a_morning_end_nothing_and_lose_nothing(morning, route, later):
    morning.hub.add_run("CI", {"test": RED})
    (before,) = morning()
    morning.hub.list_nothing(route, times=None)
    if "workflows" not in route:
        morning.hub.add_run("CI", {"test": later}, sha="2" * 40)
    assert morning() == [before]
    morning.hub.empty_lists.clear()
    morning()
    assert morning.states == ["passed" if later is GREEN and "workflows" not in route else "inbox"]


def test_one_empty_list_of_jobs_is_asked_for_again(morning):
    morning.hub.add_run("CI", {"test": RED})
    morning.hub.list_nothing("/jobs$")
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]


def test_a_run_whose_jobs_are_left_out_morning_after_morning_is_not_taken_to_have_none(morning):
    morning.hub.add_run("CI", {"test": RED})
    morning.hub.list_nothing("/jobs$", times=None)
    assert [morning(), morning(), morning()] == [[], [], []]
    morning.hub.empty_lists.clear()
    assert [finding.problem.tests for finding in morning()] == [(SLUG,)]


def test_a_red_run_that_has_no_jobs_on_two_mornings_could_not_start(morning):
    morning.hub.add_run("CI", {}, conclusion="failure")
    assert morning() == []
    assert [finding.problem.title for finding in morning()] == ["The workflow CI could not start a job"]
    assert morning.is_quiet()


@pytest.mark.parametrize("old", ["deleted", "gone"])
@pytest.mark.parametrize("name", ["CI", "Tests"])
def test_a_renamed_workflow_keeps_its_finding_before_during_and_after_its_first_run(morning, old, name):
    hub = morning.hub
    hub.add_run("CI", {"test": VAGUE})
    (before,) = morning()
    hub.rename_workflow("CI", NEW_FILE, name=name, old=old)
    assert morning() == [before]
    run = hub.add_run(name, status="in_progress", sha="2" * 40)
    assert morning() == [before]
    hub.finish(run, {"test": VAGUE})
    assert [(after.id, after.episode, after.problem.times_seen) for after in morning()] == [(before.id, 1, 2)]
    assert morning.is_quiet()
    hub.add_run(name, {"test": GREEN}, sha="3" * 40)
    morning()
    assert morning.states == ["passed"]


@pytest.mark.parametrize("state", ["deleted", "disabled_manually", None])
def test_a_workflow_that_is_removed_or_disabled_ends_its_findings(morning, state):
    morning.hub.add_run("CI", {"test": RED})
    morning()
    morning.hub.workflows["CI"].state = state
    if state is None:
        del morning.hub.workflows["CI"]
    morning.hub.add_run("Docs", {"test": Job()})
    morning()
    assert morning.states == ["gone"]


def test_a_new_workflow_that_never_runs_holds_a_removed_ones_findings_for_eight_days(morning):
    morning.hub.add_run("CI", {"test": RED})
    morning()
    morning.hub.rename_workflow("CI", NEW_FILE, name="Labels")
    assert len(morning()) == 1
    morning.hub.advance(timedelta(days=8))
    assert morning() == []


@pytest.mark.parametrize("old", ["deleted", "gone"])
def test_a_rename_that_an_empty_list_hides_keeps_its_finding(morning, old):
    morning.hub.add_run("CI", {"test": RED})
    (before,) = morning()
    morning.hub.rename_workflow("CI", NEW_FILE, old=old)
    morning.hub.list_nothing("/actions/workflows$")
    assert morning() == [before]
    morning.hub.add_run("CI", {"test": RED}, sha="2" * 40)
    assert [(after.id, after.episode, after.problem.times_seen) for after in morning()] == [(before.id, 1, 2)]


def test_a_list_that_stays_empty_is_believed_after_eight_days(morning):
    morning.hub.add_run("CI", {"test": RED})
    morning()
    del morning.hub.workflows["CI"]
    assert len(morning()) == 1
    morning.hub.advance(timedelta(days=8))
    assert morning() == []


def failing_by_job(morning):
    morning()
    jobs = morning.evidence.runs[-1].jobs
    return {job.name: [f.test for f in job.reading.failures if f.test] for job in jobs if job.result == "red"}


REPORT = junit([SLUG]).encode()


@pytest.mark.parametrize(("rerun", "red"), [({"test": VAGUE}, ["test", "lint"]), ({"test": GREEN}, ["lint"])])
def test_a_first_attempts_report_is_not_blamed_for_a_rerun(morning, rerun, red):
    run = morning.hub.add_run("CI", {"test": VAGUE, "lint": VAGUE}, artifacts={"junit": REPORT})
    morning.hub.rerun(run, rerun)
    assert failing_by_job(morning) == {name: [] for name in red}


def test_a_report_counts_for_a_job_that_was_carried_over_and_for_the_rerun_that_made_it(morning):
    run = morning.hub.add_run("CI", {"api": VAGUE, "web": VAGUE}, artifacts={"junit-api": REPORT})
    morning.hub.rerun(run, {"web": VAGUE}, artifacts={"junit-web": junit([PORT]).encode()})
    assert failing_by_job(morning) == {"api": [SLUG], "web": [PORT]}


def test_the_report_of_a_job_that_may_fail_is_not_blamed_on_another(morning):
    morning.hub.add_run("CI", {"canary": Job(), "build": VAGUE}, artifacts={"junit-canary": REPORT})
    assert failing_by_job(morning) == {"build": []}
