"""What the fault simulation found: each is a morning that goes wrong in two ways at once."""

import json
import signal
from datetime import timedelta

import pytest

from tests.stories.simulation.full_disk import has_tmpfs
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = pytest.mark.draft_at_once

FIXED_BY_A_COMMAND = {
    "checks": {"test": "grep -qx ok part.txt"},
    "fixers": {"run": "echo ok > part.txt"},
    "verify_runs": 2,
    "bisect_steps": 0,
}


def red_without_a_log(hosted):
    hosted.push()
    hosted.hub.add_run("CI", {"test": Job("failure", log_status=410)})


@pytest.mark.slow
def test_a_stored_patch_is_published_after_the_default_branch_has_moved(hosted):
    hosted.push({".github/dawnpatrol.yml": json.dumps(FIXED_BY_A_COMMAND), "part.txt": "broken\n"})
    hosted.hub.add_run("CI", {"test": Job("failure", "part.txt:1:1: error: it is broken\n")})
    hosted.hub.fail("POST", r"/pulls$", 502)
    assert hosted.morning(expect=1).only["state"] == "working"
    hosted.hub.heal()
    hosted.push({"README.md": "Moved on\n"})
    assert hosted.morning().only["lane"]["verdict"] == "proven"


@pytest.mark.slow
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
@pytest.mark.slow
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


@pytest.mark.slow
def test_what_a_killed_run_may_have_spent_counts_before_its_deadline_too(hosted, agent):
    checks = {job: f"grep -qx ok {job}.txt" for job in ("alpha", "beta")}
    config = f"checks: {json.dumps(checks)}\nbisect_steps: 0\nmax_cost_per_day: 1\n"
    pid_file = agent.home / "pid"
    hosted.push({f"{job}.txt": "broken\n" for job in checks})
    hosted.push(agent.will({"shell": f"kill -9 $(cat {pid_file})", "cost": 1}, {"cost": 1}, config=config))
    hosted.hub.add_run("CI", {job: Job("failure", f"{job}.txt:1:1: error: {job} is broken\n") for job in checks})
    child = hosted.clone().start("triage", "--max-lanes", "1")
    pid_file.write_text(str(child.pid))
    child.communicate()
    assert child.returncode == -signal.SIGKILL
    assert "max_cost_per_day is used up" in hosted.morning().stdout
    assert len(agent.calls) == 1


@pytest.mark.skipif(not has_tmpfs(), reason="needs bubblewrap")
def test_a_full_disk_is_named_although_git_has_no_room_to_say_so(hosted, tmp_path):
    clone, scratch = hosted.clone(), tmp_path / "scratch"
    scratch.mkdir()
    one_page = f"bwrap --dev-bind / / --size 4096 --tmpfs {scratch} --setenv TMPDIR {scratch}"
    result = clone.shell(f"{one_page} dawnpatrol triage")
    assert (result.code, "No space left on device" in result.stderr) == (1, True)


@pytest.mark.slow
def test_a_failure_that_returns_without_a_log_keeps_its_veto_once_the_log_comes(hosted):
    hosted.ci(SLUG)
    hosted.morning()
    hosted.ci()
    hosted.morning()
    red_without_a_log(hosted)
    returned = hosted.morning().only
    hosted.hub.advance(timedelta(minutes=1))
    hosted.hub.close(returned["lane"]["pr"])
    hosted.ci(SLUG)
    assert hosted.morning().states == {returned["id"]: "vetoed"}
    hosted.lose_state()
    assert hosted.morning().states == {returned["id"]: "vetoed"}
    assert len(hosted.hub.pulls) == 2


@pytest.mark.slow
def test_a_retry_does_not_reopen_a_draft_whose_branch_a_person_took_after_closing_it(hosted):
    hosted.push({".github/dawnpatrol.yml": json.dumps(FIXED_BY_A_COMMAND), "part.txt": "broken\n"})
    hosted.hub.add_run("CI", {"test": Job("failure", "part.txt:1:1: error: it is broken\n")})
    hosted.morning()
    hosted.hub.close(hosted.pull.number)
    hosted.morning()
    theirs = hosted.commit_to(hosted.pull.head, {"NOTES.md": "Mine now\n"})
    hosted.hub.comment(hosted.pull.number, "/dawnpatrol retry")
    hosted.morning()
    assert (hosted.pull.state, hosted.branches[hosted.pull.head]) == ("closed", theirs)


@pytest.mark.slow
@pytest.mark.parametrize("is_vetoed", [False, True])
def test_history_that_is_read_again_does_not_count_past_the_current_draft(hosted, is_vetoed):
    for failing in ([SLUG], [], [SLUG]):
        hosted.push()
        coming_and_going = Job("failure" if failing else "success", pytest_log(*failing))
        hosted.hub.add_run("CI", {"slugs": coming_and_going, "ports": Job("failure", pytest_log(PORT))})
        hosted.hub.advance(timedelta(hours=1))
    draft = hosted.morning().about(SLUG)["lane"]["pr"]
    if is_vetoed:
        hosted.hub.close(draft)
    hosted.lose_state()
    again = hosted.morning().about(SLUG)
    assert (again["state"], again["lane"]["pr"]) == ("vetoed" if is_vetoed else "awaiting-review", draft)
    assert len(hosted.hub.pulls) == 2
