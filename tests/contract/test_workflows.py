"""The workflows that the release's `init` wrote work with today's command."""

import json
import re
import shlex

import pytest

from tests.contract.release import initialized_project, released_json
from tests.contract.workflow_runner import WorkflowRun
from tests.support.fixing import BUGGY, GOOD, SOURCE, TESTS, writes
from tests.support.logs import PORT, SLUG
from tests.support.receiver import Receiver

slow = pytest.mark.slow
FILES = initialized_project()
TRIAGE, ROUTINES = (f".github/workflows/{name}.yml" for name in ("dawnpatrol", "dawnpatrol-routines"))


@pytest.mark.parametrize("path", [TRIAGE, ROUTINES])
def test_each_command_line_is_still_taken(commands, path):
    lines = [shlex.split(line) for line in re.findall(r"run: dawnpatrol (.*)", FILES[path])]
    assert lines
    for words in lines:
        assert {word for word in words if word.startswith("--")} <= set(commands[" ".join(words[:2])]["flags"])


@pytest.mark.parametrize("path", [TRIAGE, ROUTINES])
def test_each_script_is_among_those_that_are_checked(path):
    assert set(re.findall(r"dawnpatrol/install/\S+\.sh", FILES[path])) == set(released_json("action.json")["scripts"])


@slow
def test_four_jobs_leave_a_proven_draft(hosted, agent):
    hosted.push(FILES | TESTS | {SOURCE: BUGGY} | agent.will(writes(GOOD)))
    hosted.ci((SLUG, "AssertionError: assert 'hello-world-' == 'hello-world'"))

    run = WorkflowRun(hosted, FILES[TRIAGE])

    assert all(run.jobs["plan"].values())
    (lane,) = json.loads(run.jobs["plan"]["lanes"])
    assert {name: [path.name for path in folder.glob("*.json")] for name, folder in run.artifacts.items()} == {
        "plan": ["plan.json"],
        f"result-{lane}": ["result.json"],
        f"verdict-{lane}": ["verdict.json"],
    }
    assert run.summaries["publish"]
    assert hosted.origin.git("show", f"{hosted.pull.head}:{SOURCE}") == GOOD.strip()
    assert [lane["verdict"] for lane in hosted.clone().run("lanes", "--json").json["lanes"]] == ["proven"]
    assert list(WorkflowRun(hosted, FILES[TRIAGE]).jobs) == ["plan"]


@slow
def test_the_inputs_of_a_manual_run(hosted):
    def lanes_with(**inputs):
        plan_only = FILES[TRIAGE].partition("\n  work:\n")[0]
        run = WorkflowRun(hosted, plan_only, "workflow_dispatch", {"inputs": inputs})
        return json.loads(run.jobs["plan"]["lanes"] or "[]")

    hosted.ci(SLUG, PORT)
    second = list(hosted.morning("--dry-run").findings)[1]
    assert lanes_with(dry_run="true") == []
    assert list(hosted.branches) == ["main"]
    assert lanes_with(dry_run="false", max_lanes="0") == []
    assert lanes_with(dry_run="false", finding=second) == [second]


@slow
def test_a_chain_of_routines_runs_and_is_delivered(hosted):
    hosted.hub.is_private = True
    hosted.push(FILES | {"chat.json": '{"items": [{"id": 1}]}'})
    with Receiver() as receiver:
        secrets = {"HOOK": receiver.url, "TEAM": "the team"}
        run = WorkflowRun(hosted, FILES[ROUTINES], "release", {"action": "published"}, secrets)
        assert list(run.jobs) == ["open", "run-collect", "deliver-1", "run-draft", "deliver-2"]
        assert all(value for outputs in run.jobs.values() for value in outputs.values())
        assert receiver.requests == []

        hosted.clone().run("approve", "draft", "--yes")
        payload = {"action": "created", "comment": {"body": "/dawnpatrol approve draft", "user": {"type": "User"}}}
        WorkflowRun(hosted, FILES[ROUTINES], "issue_comment", payload, secrets)
        assert [request.json["text"] for request in receiver.requests] == ["news for the team\n"]

        run = WorkflowRun(hosted, FILES[ROUTINES], "workflow_dispatch", {"inputs": {"routine": "collect"}}, secrets)
        assert "run-collect" in run.jobs


@slow
def test_init_knows_its_files_and_remembers_their_options(project):
    project.commit(FILES)
    assert project.run("init", "--yes", "--json").json["kept"] == []
    workflow = (project.path / TRIAGE).read_text()
    chosen = ("0 6 * * 1-5", "Europe/Berlin", "workflow_run:", "issue_comment:", "0123456789abcdef")
    assert [text for text in chosen if text not in workflow] == []
