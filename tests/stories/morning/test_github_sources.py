"""What counts as red on GitHub, and what does not."""

from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log

LOOK = ("--max-lanes", "0")
RED = {"test": Job("failure", pytest_log(SLUG))}
GREEN = {"test": Job("success", pytest_log(passed=4))}


@pytest.mark.slow
def test_a_weekly_workflow_stays_red_behind_busier_ones(hosted):
    hub = hosted.hub
    weekly = hub.add_run("Weekly", RED, event="schedule")

    def busy_day():
        for _ in range(330):
            hub.advance(timedelta(minutes=1))
            hub.add_run("Busy", GREEN, sha=weekly.sha)

    busy_day()
    assert hosted.morning(*LOOK).only["tests"] == [SLUG]
    busy_day()
    assert hosted.morning(*LOOK).status == "unchanged"
    hosted.push()
    hub.add_run("Weekly", GREEN, event="schedule")
    busy_day()
    assert hosted.morning(*LOOK).status == "empty"


def test_only_the_default_branchs_finished_runs_count_even_one_that_finishes_after_later_ones(hosted):
    hub = hosted.hub
    hosted.configure("ignore:\n  workflows: Nightly*\n  jobs: [canary]\n")
    slow = hub.add_run("Slow", {"test": Job(None)}, status="in_progress")
    hub.advance(timedelta(hours=5))
    hosted.push()
    hub.add_run("CI", GREEN)
    hub.add_run("CI", RED, fork=True, event="pull_request")
    hub.add_run("CI", RED, branch="feature")
    hub.add_run("CI", {"test": Job.cancelled(pytest_log(SLUG))})
    hub.add_run("CI", RED, status="in_progress")
    hub.add_run("Docs", {"canary": Job("failure", "error: boom")})
    for name in ("Deleted", "Disabled", "Nightly build", "Morning"):
        hub.add_run(name, RED, path=f".github/workflows/{name.split()[0].lower()}.yml")
    del hub.workflows["Deleted"]
    hub.workflows["Disabled"].state = "disabled_manually"

    own = {"GITHUB_WORKFLOW_REF": "acme/widgets/.github/workflows/morning.yml@refs/heads/main"}
    assert hosted.morning(env=own).status == "empty"
    assert hub.writes == []
    hub.finish(slow, {"test": Job("failure", pytest_log(PORT))})
    assert hosted.morning(*LOOK).only["jobs"] == ["Slow / test"]


@pytest.mark.slow
def test_a_cancelled_run_or_a_skipped_job_does_not_clear_a_failure(hosted):
    hosted.hub.add_run("Docs")
    hosted.ci(SLUG)
    hosted.morning(*LOOK)
    hosted.push()
    hosted.hub.add_run("CI", {"test": Job("skipped"), "docs": Job("success")})
    hosted.hub.add_run("CI", GREEN, conclusion="cancelled")
    assert hosted.morning(*LOOK).only["tests"] == [SLUG]
    del hosted.hub.workflows["CI"]
    assert hosted.morning(*LOOK).status == "empty"
    assert hosted.section("passed") == []


@pytest.mark.slow
def test_an_expired_log_is_a_finding_that_keeps_its_id_once_a_log_comes(hosted):
    hosted.hub.add_run("CI", {"test": Job("failure", log_status=410)})
    blind = hosted.morning(*LOOK)
    assert (blind.status, blind.only["excerpt"], blind.only["tests"]) == ("worked", "", [])
    hosted.ci(SLUG)
    assert hosted.morning(*LOOK).findings[blind.only["id"]]["tests"] == [SLUG]
    hosted.push()
    hosted.hub.add_run("CI", {"test": Job("failure", log_status=410)})
    assert hosted.morning(*LOOK).only["tests"] == [SLUG]


def test_a_job_that_no_reader_understands_and_a_workflow_that_cannot_start_are_findings(hosted):
    hosted.hub.add_run("Deploy", {"ship": Job("failure", "uploading\nfatal: the bucket widgets-prod is sealed\n")})
    hosted.hub.add_run("CI", {}, conclusion="startup_failure")
    unstarted, unknown = sorted(hosted.morning(*LOOK).json["findings"], key=lambda finding: finding["jobs"])
    assert "could not start" in unstarted["title"]
    assert "the bucket widgets-prod is sealed" in unknown["excerpt"]
    hosted.ci()
    hosted.hub.add_run("Deploy", {"ship": Job("failure", "uploading\nfatal: no seal breaker is on duty today\n")})
    assert hosted.morning(*LOOK).only["id"] == unknown["id"]


@pytest.mark.slow
def test_other_systems_stay_red_until_they_report_again(hosted):
    hub = hosted.hub
    hub.add_check_run("circle/build", "failure", title="Build failed", summary="error: linker cannot find -lwidgets")
    hub.add_status("jenkins", "error", description="The build has errored")
    hub.add_status("coverage", "pending")
    hub.add_status("jenkins/docs", "error", description="The build has errored")
    assert len(hosted.morning("--dry-run").findings) == 3
    hub.add_status("jenkins/docs", "success")
    assert sorted(job for f in hosted.morning(*LOOK).json["findings"] for job in f["jobs"]) == [
        "circle/build",
        "jenkins",
    ]
    hosted.push()
    hub.add_status("jenkins", "success")
    assert hosted.morning(*LOOK).only["jobs"] == ["circle/build"]
    hub.advance(timedelta(days=15))
    assert hosted.morning(*LOOK).status == "empty"


@pytest.mark.slow
def test_an_unread_log_degrades_the_run_and_is_read_next_time(hosted):
    hosted.ci(SLUG)
    hosted.hub.fail("GET", r"/logs$", 500)
    blind = hosted.morning(expect=1)
    assert (blind.status, blind.findings) == ("degraded", {})
    assert [source["name"] for source in blind.json["sources"] if source["status"] == "failed"] == ["actions"]
    hosted.hub.heal()
    assert hosted.morning(*LOOK).only["tests"] == [SLUG]


@pytest.mark.slow
def test_issues_are_paged_once_then_read_from_the_cursor_and_swept_for_deletions(hosted):
    hub = hosted.hub
    hosted.configure("ignore:\n  labels: wontfix\n")
    for number in range(1, 251):
        hub.add_issue(f"Crash number {number}", labels=["wontfix"] if number == 1 else [])
    assert len(hosted.morning().findings) == 249
    assert hub.pulls == {}
    assert "And 229 more: 229 bugs." in hosted.inbox.body
    assert len(hosted.section("open")) < 30

    hub.advance(timedelta(days=3))
    assert hosted.morning().status == "unchanged"
    assert len(hub.requests) <= 5

    hub.close(2)
    hub.delete_issue(3)
    new = hub.add_issue("Crash on start", labels=["P0"])
    hub.advance(timedelta(days=3))
    findings = hosted.morning().findings
    assert (next(iter(findings)), "2" in findings, "3" in findings) == (str(new.number), False, True)
    hub.advance(timedelta(days=2))
    assert "3" not in hosted.morning().findings


@pytest.mark.slow
def test_a_short_rate_limit_is_waited_out_and_a_long_one_degrades(hosted):
    hosted.ci(SLUG)
    hosted.hub.fail("GET", r"/actions/runs$", 429, times=1, headers={"retry-after": "1"})
    assert hosted.morning(*LOOK).status == "worked"
    hosted.hub.fail("GET", r".", 403, headers={"retry-after": "3000"})
    limited = hosted.morning(expect=1)
    assert (limited.status, limited.only["tests"]) == ("degraded", [SLUG])
    assert "rate limit" in limited.stderr


def test_a_dry_run_writes_nothing_anywhere(hosted):
    hosted.ci(SLUG)
    clone, before = hosted.clone(), hosted.branches
    refs = clone.git("for-each-ref")
    result = clone.triage("--dry-run")
    assert (result.json["plan"]["open"], result.only["lane"]) == ([result.only["id"]], None)
    assert (hosted.hub.writes, hosted.branches, clone.git("for-each-ref")) == ([], before, refs)
    assert sorted(path.name for path in clone.path.parent.glob("*/*")) == [".git", "README.md"]


@pytest.mark.slow
def test_an_issue_comes_back_when_it_is_edited_away_from_its_test_or_reopened(hosted):
    hub = hosted.hub
    hosted.ci(SLUG, PORT)
    hosted.morning(*LOOK)
    hub.add_issue("Data loss on export", f"Maybe {SLUG} is related.", number=14)
    hub.add_issue("Red", f"{PORT} fails", number=15)
    assert hosted.morning(*LOOK).about(SLUG)["issues"] == [14]
    hub.edit(14, body="Export deletes the database.")
    hosted.ci(passed=5)
    assert hosted.morning(*LOOK).states == {"14": "inbox"}
    hub.close(15)
    hub.advance(timedelta(hours=2))
    hub.reopen(15)
    assert sorted(finding["issues"] for finding in hosted.morning(*LOOK).json["findings"]) == [[14], [15]]


@pytest.mark.slow
def test_an_issues_file_cannot_close_githubs_issues(hosted, tmp_path):
    hosted.hub.add_issue("Crash on start", number=3)
    hosted.morning()
    (tmp_path / "some.json").write_text('[{"number": 900, "title": "Add themes"}]')
    assert list(hosted.morning("--issues", tmp_path / "some.json").findings) == ["3", "900"]
    assert list(hosted.morning().findings) == ["3"]


@pytest.mark.slow
def test_more_skips_or_a_filtered_job_end_a_finding_without_a_pass(hosted):
    hosted.ci(SLUG)
    hosted.hub.add_run("Docs", {"spell": Job("failure", "error: the word colour is misspelt")})
    hosted.morning(*LOOK)
    hosted.configure("ignore:\n  jobs: spell\n")
    hosted.hub.add_run("CI", {"test": Job("success", pytest_log(passed=4, skipped=1))})
    result = hosted.morning(*LOOK)
    assert (result.status, result.json["passed"]) == ("empty", [])
