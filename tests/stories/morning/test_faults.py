"""Lost replies, kills, races and damaged state."""

import signal
import threading

import pytest

from tests.support.hosted import STATE_BRANCH
from tests.support.logs import PORT, SLUG

pytestmark = pytest.mark.draft_at_once


def assert_one_of_each(hosted):
    assert (len(hosted.hub.pulls), len(hosted.inboxes), len(hosted.inbox.comments)) == (1, 1, 1)


def test_lost_replies_duplicate_nothing(hosted):
    hosted.ci(SLUG)
    for route in (r"/pulls$", r"/issues$", r"/comments$"):
        hosted.hub.lose_reply("POST", route)
    assert hosted.morning().status == "worked"
    assert_one_of_each(hosted)


@pytest.mark.slow
def test_each_run_carries_on_where_a_killed_one_stopped_and_records_it(hosted):
    hosted.configure("labels: triage\n")
    hosted.ci(SLUG)
    children = []
    for route in (r"/pulls$", r"/labels$", r"/issues$", r"/comments$"):
        hosted.hub.before("POST", route, lambda: children[-1].kill())
        # Only the first may open a lane, so the others must resume it.
        children.append(hosted.clone().start("triage", "--max-lanes", 0 if children else 1))
        children[-1].communicate()
        assert children[-1].returncode == -signal.SIGKILL, route
    assert hosted.morning("--max-lanes", "0").only["state"] == "awaiting-review"
    assert_one_of_each(hosted)
    assert list(hosted.pull.labels) == ["triage"]
    assert [run["status"] for run in hosted.stored_runs()[:-1]] == ["interrupted"] * 4


def test_one_lanes_failure_leaves_the_other_whole(hosted):
    hosted.ci(SLUG, PORT)
    hosted.hub.fail("POST", r"/pulls$", 403, times=1, message="Resource not accessible by integration")
    result = hosted.morning(expect=1)
    assert (result.status, sorted(result.states.values())) == ("failed", ["awaiting-review", "working"])
    assert "pull-requests: write" in result.stderr
    assert set(hosted.morning("--max-lanes", "0").states.values()) == {"awaiting-review"}


def test_a_run_that_loses_the_swap_before_any_effect_is_locked(hosted):
    hosted.ci(SLUG)
    winner = hosted.clone()
    hosted.hub.before("GET", r"/status$", winner.triage)
    assert hosted.morning().status == "locked"
    assert_one_of_each(hosted)


@pytest.mark.slow
def test_a_run_that_loses_the_swap_after_an_effect_reapplies(hosted):
    hosted.ci(SLUG)
    other = hosted.clone()
    hosted.hub.before("POST", r"/pulls$", other.triage)
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number
    assert_one_of_each(hosted)
    assert [run["status"] for run in hosted.stored_runs()] == ["worked", "worked"]
    assert hosted.morning().status == "unchanged"


@pytest.mark.slow
def test_max_duration_ends_a_request_that_hangs(hosted):
    hosted.ci(SLUG)
    release = threading.Event()
    hosted.hub.before("GET", r"/actions/workflows$", release.wait)
    try:
        result = hosted.morning("--max-duration", "6s", expect=1)
    finally:
        release.set()
    assert (result.status, result.json["usage"]["stopped_by"]) == ("degraded", "max-duration")
    assert hosted.stored_runs()[-1]["status"] == "degraded"


@pytest.mark.slow
def test_a_damaged_or_newer_ledger_is_never_overwritten(hosted):
    hosted.morning()
    for ledger, words in (('{"version": 1, "findi', "damaged"), ('{"version": 99}', "Upgrade")):
        commit = hosted.commit_to(STATE_BRANCH, {"ledger.json": ledger})
        assert words in hosted.morning(expect=1).stderr
        assert hosted.branches[STATE_BRANCH] == commit


@pytest.mark.slow
def test_a_full_clone_stays_full_and_its_hooks_do_not_run(hosted):
    hosted.ci(SLUG)
    hosted.morning("--max-lanes", "0")
    laptop = hosted.maintainer
    for hook in ("pre-push", "post-checkout", "reference-transaction"):
        laptop.write({f".git/hooks/{hook}": "#!/bin/sh\nexit 1\n"})
        (laptop.path / ".git/hooks" / hook).chmod(0o755)
    assert laptop.triage(env=hosted.hub.env).only["state"] == "awaiting-review"
    assert laptop.git("rev-parse", "--is-shallow-repository") == "false"
