"""What the fault simulation found: each is a morning that goes wrong in two ways at once."""

import json

import pytest

from tests.fake_github import Job
from tests.support.logs import PORT, SLUG

FIXED_BY_A_COMMAND = {
    "checks": {"test": "grep -qx ok part.txt"},
    "fixers": {"run": "echo ok > part.txt"},
    "verify_runs": 2,
    "bisect_steps": 0,
}


def red_without_a_log(hosted):
    hosted.push()
    hosted.hub.add_run("CI", {"test": Job("failure", log_status=410)})


def test_a_stored_patch_is_published_after_the_default_branch_has_moved(hosted):
    hosted.push({".github/dawnpatrol.yml": json.dumps(FIXED_BY_A_COMMAND), "part.txt": "broken\n"})
    hosted.hub.add_run("CI", {"test": Job("failure", "part.txt:1:1: error: it is broken\n")})
    hosted.hub.fail("POST", r"/pulls$", 502)
    assert hosted.morning(expect=1).only["state"] == "working"
    hosted.hub.heal()
    hosted.push({"README.md": "Moved on\n"})
    assert hosted.morning().only["lane"]["verdict"] == "proven"


def test_drafts_and_vetoes_outlast_a_lost_ledger_and_an_expired_log(hosted):
    hosted.ci(SLUG, PORT)
    first = hosted.morning()
    hosted.hub.close(first.about(SLUG)["lane"]["pr"])
    red_without_a_log(hosted)
    hosted.lose_state()
    expected = {first.about(SLUG)["id"]: "vetoed", first.about(PORT)["id"]: "awaiting-review"}
    assert hosted.morning().states == expected
    hosted.ci(SLUG, PORT)
    assert hosted.morning().states == expected
    assert len(hosted.hub.pulls) == 2


@pytest.mark.parametrize("pulls_are_read_late", [False, True])
def test_a_draft_made_without_a_log_is_known_again_with_one(hosted, pulls_are_read_late):
    red_without_a_log(hosted)
    name = hosted.morning().only["id"]
    hosted.ci(SLUG)
    hosted.lose_state()
    if pulls_are_read_late:
        hosted.hub.fail("GET", r"/pulls$", 403, times=1)
        hosted.morning(expect=1)
    finding = hosted.morning().only
    assert (finding["id"], finding["tests"], hosted.pull.state) == (name, [SLUG], "open")
