"""What a morning costs, in requests. Time and memory are in benchmarks/performance."""

from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.fixing import BUGGY, GOOD, SOURCE, TESTS, writes
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = pytest.mark.draft_at_once

QUIET = ["issues", "actions/workflows", "actions/runs", "commits/main/check-runs", "commits/main/status"]


def quiet_morning(hosted, *args):
    """The routes that the next morning reads."""
    hosted.hub.advance(timedelta(days=1))
    assert hosted.morning(*args).status == "unchanged"
    assert hosted.hub.writes == []
    return [request.path.removeprefix("/repos/acme/widgets/") for request in hosted.hub.requests]


def add_backlog(hub, size):
    for age in range(size, 0, -1):
        hub.add_issue(f"Wish number {age}", created_at=hub.now - timedelta(hours=age))


def test_five_reads_whatever_the_backlog_the_workflows_and_the_red_jobs(hosted):
    add_backlog(hosted.hub, 250)
    for number in range(30):
        hosted.hub.add_run(f"Part {number}", {"test": Job("failure", pytest_log(PORT)) if number < 3 else Job()})
    hosted.morning("--max-lanes", "0")
    assert len(hosted.inbox.comments) == 1
    assert quiet_morning(hosted, "--max-lanes", "0") == QUIET


@pytest.mark.parametrize("on_inbox", [True, False])
@pytest.mark.slow
def test_our_acknowledgement_is_not_read_back_and_the_next_command_is(hosted, on_inbox):
    issue = hosted.hub.add_issue("Add a dark mode")
    hosted.ci()
    hosted.morning()
    thread = hosted.inbox if on_inbox else issue
    hosted.hub.comment(thread.number, "/dawnpatrol snooze 1 30d")
    assert hosted.morning().only["state"] == "snoozed"
    assert thread.comments[-1].author != "maintainer"
    assert quiet_morning(hosted) == QUIET
    hosted.hub.comment(thread.number, "/dawnpatrol ignore 1")
    assert hosted.morning().only["state"] == "ignored"


@pytest.mark.slow
def test_past_the_limit_the_newest_issues_are_read_with_a_notice_and_no_decision_is_lost(hosted):
    add_backlog(hosted.hub, 3)
    hosted.configure("max_issues: 3\ninbox: false\nmax_lanes: 0\n")
    assert "max_issues" not in hosted.morning().stderr
    hosted.clone().run("ignore", "1")
    hosted.clone().run("go", "2")
    hosted.hub.advance(timedelta(days=8))
    add_backlog(hosted.hub, 250)
    cut = hosted.morning()
    assert cut.states == {"1": "ignored", "2": "inbox", "251": "inbox", "252": "inbox", "253": "inbox"}
    assert "Raise max_issues" in cut.stderr
    assert sum(request.path.endswith("/issues") for request in hosted.hub.requests) == 1


@pytest.mark.slow
def test_a_hand_over_costs_one_read(hosted):
    hosted.ci(PORT)
    hosted.morning()
    assert sorted(quiet_morning(hosted)) == sorted([*QUIET, f"pulls/{hosted.pull.number}"])


@pytest.mark.slow
def test_a_patch_costs_two_reads_and_no_model_call_when_new_waiting_revised_or_settled(hosted, agent):
    hosted.push(TESTS | {SOURCE: BUGGY} | agent.will(writes(GOOD), writes(f'"""Slugs."""\n\n{GOOD}')))
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    pull, runs = f"pulls/{hosted.pull.number}", "actions/runs"
    assert sorted(quiet_morning(hosted)) == sorted([*QUIET, f"{pull}/reviews", runs])
    assert sorted(quiet_morning(hosted)) == sorted([*QUIET, pull, runs])

    hosted.hub.review(hosted.pull.number, "CHANGES_REQUESTED", "Add a docstring")
    hosted.morning()
    assert len(hosted.pull.comments) == 1
    hosted.hub.add_run("CI", branch=hosted.pull.head, event="pull_request")
    assert sorted(quiet_morning(hosted)) == sorted([*QUIET, f"{pull}/reviews", runs])
    assert sorted(quiet_morning(hosted)) == sorted([*QUIET, pull, f"{pull}/reviews"])
    assert len(agent.calls) == 2


@pytest.mark.slow
@pytest.mark.parametrize(("workflows", "requests"), [(1, 67), (50, 152)])
def test_a_first_morning_with_fifty_jobs_that_have_long_been_red(hosted, workflows, requests):
    add_backlog(hosted.hub, 300)
    red = {f"part {n}": Job("failure", pytest_log(f"tests/test_{n}.py::test_part_{n}")) for n in range(50)}
    for jobs in [dict.fromkeys(red, Job()), *[red] * 7]:
        hosted.push()
        for number in range(workflows):
            hosted.hub.add_run(f"CI {number}", dict(list(jobs.items())[number::workflows]))
    assert len(hosted.morning("--max-lanes", "0").findings) == 350
    assert len(hosted.hub.requests) == requests
