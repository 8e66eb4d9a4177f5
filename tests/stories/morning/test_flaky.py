"""Flakiness, history, and one finding for one cause."""

import json

import pytest

from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, TOTAL, junit, pytest_log

LOOK = ("--max-lanes", "0")
RED, GREEN = Job("failure", pytest_log(SLUG)), Job("success", pytest_log(passed=4))
LATER = "tests/test_feed.py::test_newest_first"
SILENT = "Running the suite\n##[error]Process completed with exit code 1.\n"
RETRIED = (
    '<testsuite name="Cart"><testcase classname="shop.CartTest" name="total">'
    '<flakyFailure message="expected 3 but was 4"/></testcase></testsuite>'
)


@pytest.mark.slow
def test_a_rerun_after_the_morning_is_flaky_too_and_three_failures_in_a_row_are_not(hosted):
    hosted.ci()
    hosted.ci()
    run = hosted.ci(SLUG)
    assert hosted.morning(*LOOK).only["flaky"] is None
    hosted.hub.rerun(run, {"test": GREEN})
    assert hosted.morning().only["flaky"] == {
        "evidence": f"it passed on a rerun of {run.sha[:7]}",
        "failed": 1,
        "runs": 4,
    }
    for _ in range(3):
        hosted.ci(SLUG)
    broken = hosted.morning().only
    assert (broken["flaky"], broken["state"]) == (None, "awaiting-review")


@pytest.mark.slow
@pytest.mark.draft_at_once
def test_history_dates_each_failure_and_shows_one_that_alternates_as_flaky(hosted):
    for failing in ([TOTAL], [], [TOTAL, PORT], [], [TOTAL, PORT]):
        hosted.ci(*failing, passed=5 - len(failing), workflow="Nightly")
    runs = [hosted.ci(*failing) for failing in ([], [SLUG], [SLUG, LATER], [SLUG, LATER])]
    result = hosted.morning("--max-lanes", "3")
    assert "by turns" in result.about(TOTAL)["flaky"]["evidence"]
    failed_once_before = result.about(PORT)
    assert failed_once_before["flaky"] is None
    assert failed_once_before["lane"]["branch"] == f"triage/finding-{failed_once_before['id']}"
    dates = [[result.about(test)[key] for key in ("last_green", "first_red", "times_seen")] for test in (SLUG, LATER)]
    assert dates == [[runs[0].sha, runs[1].sha, 3], [runs[0].sha, runs[2].sha, 2]]


@pytest.mark.slow
def test_a_report_among_the_artifacts_names_what_the_log_does_not(hosted):
    hub = hosted.hub

    def run(conclusion, **results):
        hosted.push()
        files = {"reports/junit.xml": junit(**results).encode(), "notes.txt": b"error: not a report"}
        hub.add_run(
            "CI", {"test": Job(conclusion, SILENT if conclusion == "failure" else "")}, artifacts={"out": files}
        )
        return hosted.morning(*LOOK)

    assert len(run("failure", failed=[SLUG, PORT, TOTAL]).findings) == 3
    result = run("success", passed=[PORT], skipped=[SLUG])
    assert (result.only["tests"], len(result.json["passed"])) == ([SLUG], 1)


def test_a_green_job_that_ran_no_tests_is_no_pass(hosted):
    hosted.ci(SLUG)
    name = hosted.morning(*LOOK).only["id"]
    hosted.push()
    hosted.hub.add_run("CI", {"test": Job("success", " NX   No tasks were run\n")})
    assert "ran no tests" in hosted.morning(*LOOK).findings[name]["why"]
    hosted.ci()
    assert hosted.morning(*LOOK).json["passed"] == [name]


def test_an_outage_across_jobs_is_one_finding_with_no_lane(hosted):
    npm = "npm ERR! code ENOTFOUND\nnpm ERR! network request failed, reason: getaddrinfo ENOTFOUND registry.example\n"
    git = "fatal: unable to access 'https://git.example/a.git/': Could not resolve host: git.example\n"
    hosted.hub.add_run("CI", {"web": Job("failure", npm), "api": Job("failure", git)})
    finding = hosted.morning().only
    assert (finding["class"], finding["lane"], len(finding["jobs"])) == ("infra", None, 2)


def test_matrix_cells_and_workflows_share_one_finding_and_a_job_that_only_waits_has_none(hosted):
    cells = {"test (3.11)": Job("failure", pytest_log(PORT, SLUG)), "test (3.12)": RED}
    own = Job("failure", "Error: the dashboard rejected the upload: the project is archived")
    hosted.hub.add_run("CI", cells | {"all-green": Job("failure", SILENT), "Upload results": own})
    hosted.hub.add_run("Nightly", {"all": RED})
    assert [(f["tests"], sorted(f["jobs"])) for f in hosted.morning(*LOOK).json["findings"]] == [
        ([SLUG], ["CI / test (3.11)", "CI / test (3.12)", "Nightly / all"]),
        ([PORT], ["CI / test (3.11)"]),
        ([], ["CI / Upload results"]),
    ]


def test_one_import_error_is_one_finding_and_what_it_hid_is_new(project):
    error = "ModuleNotFoundError: No module named 'yaml'"
    project.write({"ci.log": pytest_log(*((f"tests/test_{n % 7}.py::test_{n}", error) for n in range(200)))})
    wide = project.triage("--ci", "ci.log", *LOOK).only
    assert len(wide["tests"]) == 200
    project.write({"ci.log": pytest_log("tests/test_0.py::test_0", passed=199)})
    assert project.triage("--ci", "ci.log", *LOOK).only["id"] != wide["id"]


@pytest.mark.slow
def test_a_writers_duplicate_comment_merges_and_likeness_only_suggests(hosted):
    hub = hosted.hub
    text = "Exporting a spreadsheet with merged cells to PDF drops the header row on every page after the first."
    original = hub.add_issue("PDF export drops the header row", text).number
    alike = hub.add_issue("PDF export drops header row with merged cells", text).number
    marked = hub.add_issue("Tables look wrong when printed").number
    hub.comment(alike, f"Duplicate of #{marked}", author="stranger")
    assert hosted.morning().findings[str(alike)]["possibly_same"] == [original]
    hub.comment(marked, f"Duplicate of #{original}")
    findings = hosted.morning().findings
    assert {name: finding["issues"] for name, finding in findings.items()} == {
        str(original): [original, marked],
        str(alike): [alike],
    }
    listed = hosted.clone().run("duplicates", "--json").json["issues"]
    assert [(row["number"], row["duplicate_of"]) for row in listed] == [
        (original, None),
        (alike, None),
        (marked, original),
    ]
    assert listed[1]["similar"][0] == original


def test_a_rerun_or_a_retry_in_a_green_runs_report_marks_a_test_flaky_and_no_other(hosted):
    error = "RuntimeError: the event loop was closed too early"
    run = hosted.ci((SLUG, error))
    hosted.hub.rerun(run, {"test": Job("failure", pytest_log(TOTAL))})
    hosted.hub.rerun(run, {"test": GREEN})
    hosted.ci((PORT, error))
    hosted.hub.add_run("Java", {"test": Job("success")}, artifacts={"surefire": RETRIED.encode()})
    result = hosted.morning()
    assert [bool(result.about(test)["flaky"]) for test in (SLUG, TOTAL, PORT)] == [True, True, False]
    retried = result.about("CartTest")
    assert (retried["tests"], retried["lane"], "retry" in retried["why"]) == (["shop.CartTest.total"], None, True)


def test_a_matrix_report_goes_to_its_own_cell_and_adds_to_the_log(hosted):
    jobs = {"test (3.11)": RED, "test (3.12)": GREEN, "docs": Job("failure", SILENT)}
    hosted.hub.add_run("CI", jobs, artifacts={"junit-py311": junit([SLUG, PORT]).encode()})
    findings = hosted.morning(*LOOK).json["findings"]
    assert sorted((f["jobs"], f["tests"]) for f in findings) == [
        (["CI / docs"], []),
        (["CI / test (3.11)"], [PORT]),
        (["CI / test (3.11)"], [SLUG]),
    ]


def test_a_merge_is_undone_when_its_evidence_is_withdrawn(project):
    for body, ids in (("Duplicate of #1", ["1"]), ("It is something else.", ["1", "2"])):
        project.write(
            {
                "issues.json": json.dumps(
                    [{"number": 1, "title": "Login hangs"}, {"number": 2, "title": "Export fails", "body": body}]
                )
            }
        )
        assert list(project.triage("--issues", "issues.json", *LOOK).findings) == ids
