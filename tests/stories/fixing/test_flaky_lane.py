"""A flaky test's lane, from CI's history to the inbox or a draft."""

import sys

import pytest

from tests.lanes.flaky import cart
from tests.support.fake_github import Job
from tests.support.logs import pytest_log
from tests.support.replay import needs_sandbox, workflow
from tests.support.workflow import Workflow

pytestmark = pytest.mark.slow


def flake(hosted):
    run = hosted.ci((cart.VICTIM, "assert 4 == 5"))
    hosted.hub.rerun(run, {"test": Job("success", pytest_log(passed=3))})


def test_a_diagnosis_goes_in_the_inbox_with_no_draft_and_no_comment(hosted):
    hosted.push(cart.FILES | {"test_cart.py": cart.TESTS.replace("test_total", "test_sum")})
    hosted.configure(f"test: {cart.COMMAND}\nhandover: pr\n")
    flake(hosted)
    hosted.morning("--max-lanes", "0")
    finding = hosted.morning().only
    assert (finding["lane"], finding["cause"]) == (None, None)

    flake(hosted)
    assert hosted.morning().only["lane"] is None
    (listed,) = hosted.clone().run("flaky", "--json").json["flaky"]
    assert (listed["test"], listed["failed"], listed["rate"]) == (cart.VICTIM, 2, round(2 / listed["runs"], 4))
    assert "does not exist" in listed["diagnosis"]["summary"]
    assert "does not exist" in hosted.inbox.body
    assert (hosted.hub.pulls, sorted(hosted.branches)) == ({}, ["dawnpatrol/state", "main"])
    assert [sent for sent in hosted.hub.requests if sent.method == "POST" and sent.path.endswith("/comments")] == []


@needs_sandbox
def test_the_four_jobs_draft_an_agents_clean_up_with_what_only_the_failed_job_installs(hosted, agent, tmp_path):
    check = {"name": "Run tests", "run": cart.COMMAND.replace("python", sys.executable)}
    files = {"cart.txt": cart.SOURCE, "test_cart.py": cart.TESTS} | workflow("cp cart.txt cart.py", check)
    hosted.push(files | agent.will({"files": {"test_cart.py": cart.CLEANED}}))
    flake(hosted)
    jobs = Workflow(hosted, tmp_path / "artifacts")
    jobs.plan()
    jobs.work_and_verify()
    finding = jobs.publish().only
    assert (finding["lane"]["verdict"], finding["cause"]["polluter"]) == ("proven", cart.POLLUTER)
    assert f"{cart.POLLUTER} {cart.VICTIM}" in hosted.inbox.body
    (call,) = agent.calls
    assert f"fails whenever it runs after {cart.POLLUTER}" in call["brief"]
    assert f"{cart.POLLUTER} {cart.VICTIM}" in call["brief"]
    repeat = next(line for line in hosted.pull.body.splitlines() if "dawnpatrol verify" in line)
    assert all(words in repeat for words in ("--flaky", cart.POLLUTER, "--workflow=ci.yml --job=test"))
    assert hosted.pull.body.startswith("test_total passes alone")
