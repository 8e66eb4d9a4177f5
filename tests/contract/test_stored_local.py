"""A clone in which the release ran carries on."""

import json

import pytest

from tests.contract.stored_samples import restore_local
from tests.support.routines import output_of


@pytest.fixture
def facts(routines):
    return restore_local(routines.project, routines.receiver.url)


def test_a_checkpoint_and_the_handled_items_hold(routines, facts):
    routines.project.write({"chat.json": '{"items": [{"id": 2}, {"id": 3}]}'})
    given = json.loads(output_of(routines.run("digest")))
    assert (routines.project.path.parent / "checkpoint").read_text() == "after-2\n"
    assert [item["id"] for item in given["items"]] == [3]


def test_what_is_owed_or_approved_is_sent_once(routines, facts):
    routines.do("deliver")
    assert sorted(routines.texts) == ["approved\n", "owed\n"]
    # The same key and bytes as the release's failed try, so that a receiver can drop a repeat.
    assert facts["owed_body"] in [request.body.decode() for request in routines.receiver.requests]

    routines.do("approve", facts["runs"]["waiting"], "--yes")
    routines.do("deliver")
    assert routines.texts[2:] == ["waited\n"]


def test_runs_that_were_cut_short_end_on_the_record(routines, facts):
    routines.project.triage()
    statuses = {run["run_id"]: run["status"] for run in routines.do("runs")["runs"]}
    assert {name: statuses.get(run_id) for name, run_id in facts["runs"].items()} == {
        **dict.fromkeys(("digest", "approved", "sent", "owed", "unstored"), "done"),
        **dict.fromkeys(("triage", "killed"), "interrupted"),
        "waiting": "awaiting-approval",
    }


def test_a_loop_task_is_listed(routines, facts):
    (task,) = routines.do("tasks")["tasks"]
    assert (task["id"], task["seconds"], task["fires"], task["held"]) == (facts["task"], 3600, 1, False)


@pytest.mark.slow
def test_a_loop_task_resumes(routines, facts):
    ended = routines.do("loop", "--resume", "--max-runs", "1", env={"DAWNPATROL_CLOCK_SKIPS_WAITS": "1"})
    assert [output_of(run) for run in ended["runs"]] == ["hello\n"]
