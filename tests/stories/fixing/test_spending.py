"""Caps are checked before spending, and hold across lanes and reruns."""

import os
import signal

import pytest

from tests.support.fixing import GOOD, writes
from tests.support.processes import is_running, wait_for

pytestmark = pytest.mark.slow

DAY = {"DAWNPATROL_CLOCK_OFFSET": "86400"}


def test_max_cost_stops_further_attempts_and_records_the_overshoot(buggy, agent):
    buggy.commit(agent.will({"cost": 0.6}))
    usage = buggy.triage("--max-cost", "1", "--stall-threshold", "9").json["usage"]
    assert (usage["attempts"], usage["cost"], usage["overshoot"]) == (2, 1.2, 0.2)


def test_the_days_cap_holds_across_parallel_lanes_and_reruns(sitekit, agent):
    sitekit.commit(agent.will({}, config="max_attempts_per_day: 1\n"))
    assert sitekit.triage().json["usage"]["attempts"] == 1
    assert (sitekit.triage().status, len(agent.calls)) == ("unchanged", 1)
    assert sitekit.triage(env=DAY).json["usage"]["attempts"] == 1


def test_the_lanes_cap_holds_across_reruns(buggy, agent):
    buggy.commit(agent.will({"cost": 1}, config="max_cost_per_lane: 2\n"))
    limits = ("--max-cost", "1", "--stall-threshold", "9")
    assert buggy.triage(*limits).only["state"] == "awaiting-review"
    buggy.triage(*limits)
    assert (buggy.triage(*limits).only["state"], len(agent.calls)) == ("stalled", 2)


def test_a_bad_key_fails_the_run_and_is_no_attempt(buggy, agent):
    refused = {"shell": "echo 'API Error: 401 invalid x-api-key' >&2; exit 1"}
    buggy.commit(agent.will(refused, writes(GOOD), config="max_attempts_per_lane: 1\n"))
    result = buggy.triage(expect=1)
    assert (result.status, result.json["usage"]["attempts"], result.only["state"]) == ("failed", 0, "awaiting-review")
    assert buggy.triage().only["lane"]["verdict"] == "proven"


def test_a_time_out_ends_the_agents_whole_process_tree(buggy, agent):
    pid_file = agent.home / "pid"
    buggy.commit(
        agent.will({"shell": f"python -c 'import os, time; os.setsid(); time.sleep(300)' & echo $! > {pid_file}; wait"})
    )
    result = buggy.triage("--max-duration", "30s")
    assert (result.json["usage"]["attempts"], result.json["usage"]["stopped_by"]) == (1, "max-duration")
    assert not is_running(int(wait_for(pid_file)))


def test_a_killed_runs_reservation_holds_until_its_deadline_and_counts_as_spent(buggy, agent):
    pid_file = agent.home / "pid"
    hang = {"shell": f"echo $$ > {pid_file}; exec sleep 300"}
    buggy.commit(agent.will(hang, writes(GOOD), config="max_attempts_per_day: 5\n"))
    killed = buggy.start("triage", "--max-duration", "5m")
    sleeper = int(wait_for(pid_file))
    killed.kill()
    killed.communicate()
    os.kill(sleeper, signal.SIGKILL)

    finding = buggy.triage().only
    assert ("another run has reserved" in finding["why"], len(agent.calls)) == (True, 1)
    assert finding["lane"]["worktree"].endswith(finding["id"])
    assert buggy.triage(env=DAY).only["lane"]["verdict"] == "proven"


def test_attempts_without_progress_add_up_across_runs(buggy, agent):
    buggy.commit(agent.will({"cost": 0.1}))
    states = [buggy.triage("--max-cost", "0.1").only["state"] for _ in range(3)]
    assert (states, len(agent.calls)) == (["awaiting-review", "stalled", "stalled"], 2)


def test_a_failing_setup_is_tried_on_later_days_and_then_stalls(buggy, agent):
    buggy.commit(agent.will(writes(GOOD), config="setup: 'false'\n"))
    runs = [buggy.triage(env={"DAWNPATROL_CLOCK_OFFSET": str(86400 * day)}) for day in (0, 0, 1, 2)]
    assert [run.status for run in runs] == ["worked", "unchanged", "worked", "worked"]
    assert (runs[-1].only["state"], agent.calls) == ("stalled", [])
