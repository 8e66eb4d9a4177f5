"""Triage as a routine on the runner."""

import json

import pytest

from tests.support.processes import wait_for
from tests.support.routines import output_of

HOOK = [{"webhook": "${HOOK}"}]
CONFIG = "issues: issues.json\nmax_lanes: 0\n"


def file_bugs(project, *titles):
    bugs = [{"number": number, "title": title, "labels": ["bug"]} for number, title in enumerate(titles, start=1)]
    project.write({"issues.json": json.dumps(bugs)})


@pytest.mark.slow
def test_its_digest_is_delivered_however_it_was_started_and_a_quiet_morning_is_silent(routines):
    routines.project.write({".github/dawnpatrol.yml": CONFIG + "report_to: ${HOOK}"})
    routines.write("triage", deliver=HOOK)
    file_bugs(routines.project, "Login crashes")

    first, quiet = routines.run("triage"), routines.run("triage")
    assert (first["status"], first["triage_status"], first["delivery"]) == ("done", "worked", "delivered")
    assert (quiet["status"], quiet["triage_status"]) == ("silent", "unchanged")
    file_bugs(routines.project, "Login crashes", "Logout hangs")
    direct = routines.do("triage")

    digests = [message["text"] for message in routines.sent if message["type"] == "output"]
    assert digests[0] == output_of(first) and ["Logout hangs" in text for text in digests] == [False, True]
    ids = [first["run_id"], quiet["run_id"], direct["run_id"]]
    assert [message["run_id"] for message in routines.sent if message["type"] == "end"] == ids
    assert [run["run_id"] for run in routines.do("runs")["runs"]] == ids[::-1]
    assert [run["run_id"] for run in routines.project.stored_runs()] == ids


@pytest.mark.slow
def test_a_routine_that_saves_during_a_triage_does_not_lock_it_out(routines):
    routines.project.commit({".github/dawnpatrol.yml": CONFIG + "test: dawnpatrol run beside"})
    routines.write("beside", run="true")
    file_bugs(routines.project, "Login crashes")
    routines.project.commit({})

    assert routines.do("triage")["status"] == "worked"
    assert {run["routine"]: run["status"] for run in routines.do("runs")["runs"]} == {
        "triage": "done",
        "beside": "done",
    }


@pytest.mark.slow
def test_a_killed_triage_is_listed_and_reported_as_interrupted(routines):
    entered = routines.project.path.parent / "entered"
    test = f"test -e {entered} || {{ echo in > {entered}; sleep 5; }}"
    routines.project.commit({".github/dawnpatrol.yml": f"test: {test}\nreport_to: ${{HOOK}}"})
    child = routines.project.start("triage")
    wait_for(entered)
    child.kill()
    child.communicate()

    assert [run["status"] for run in routines.do("runs")["runs"]] == ["interrupted"]
    routines.do("triage")
    routines.do("triage")
    assert [message["status"] for message in routines.sent] == ["interrupted", "silent", "silent"]
