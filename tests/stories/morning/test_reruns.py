"""`rerun` starts a doubtful failure's jobs again, once."""

import pytest

from tests.support.fake_github import Job
from tests.support.logs import pytest_log

TEST = "tests/test_a.py::test_a"
CI = "name: CI\non: push\njobs:\n  test: {runs-on: windows-latest, steps: [{name: Run tests, run: pytest}]}\n"


def red_run(hosted, config="rerun: [CI]\n", more=""):
    hosted.push({".github/workflows/ci.yml": CI + more, ".github/dawnpatrol.yml": config})
    return hosted.ci(TEST)


def test_a_failure_that_fails_again_is_confirmed_and_not_started_a_third_time(hosted):
    run = red_run(hosted)
    assert "its jobs were started again" in hosted.morning().only["why"]
    assert (len(run.attempts), hosted.hub.pulls) == (2, {})
    hosted.hub.finish(run, {"test": Job("failure", pytest_log(TEST))})
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number
    assert (len(run.attempts), len(hosted.inbox.comments)) == (2, 1)


@pytest.mark.slow
def test_the_notice_waits_for_a_rerun_only_until_that_is_cancelled(hosted):
    run = red_run(hosted)
    hosted.morning()
    assert (len(run.attempts), hosted.inbox.comments) == (2, [])
    hosted.hub.finish(run, {"test": Job("cancelled")})
    hosted.morning()
    assert (len(run.attempts), len(hosted.inbox.comments), hosted.hub.pulls) == (2, 1, {})


@pytest.mark.slow
def test_one_that_passes_is_flaky_and_a_lost_reply_starts_nothing_twice(hosted):
    run = red_run(hosted, "rerun: ci.yml\n")
    hosted.hub.lose_reply("POST", "rerun-failed-jobs")
    hosted.morning(expect=None)
    hosted.morning()
    hosted.hub.finish(run)
    assert "passed on a rerun" in hosted.morning().only["flaky"]["evidence"]
    assert (len(run.attempts), hosted.hub.pulls, hosted.inbox.comments) == (2, {}, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "more", "words"),
    [
        ("", "", "no draft until"),
        ("rerun: [Docs]\n", "", "no draft until"),
        ("rerun: [CI]\n", "  ship: {needs: test, runs-on: x, steps: [{run: npm publish}]}\n", "job ship could deploy"),
    ],
)
def test_nothing_is_started_unless_the_workflow_is_named_and_cannot_deploy(hosted, config, more, words):
    run = red_run(hosted, config, more)
    assert words in hosted.morning().only["why"]
    assert len(run.attempts) == 1


@pytest.mark.slow
def test_a_token_that_may_not_start_jobs_is_told_the_remedy(hosted):
    red_run(hosted)
    hosted.hub.fail("POST", "rerun-failed-jobs", 403)
    assert "`actions: write`" in hosted.morning().only["why"]
