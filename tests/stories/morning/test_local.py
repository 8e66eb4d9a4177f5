"""Triage without GitHub."""

import json
import os
import signal

import pytest

from dawnpatrol.commands.helpers import demo_project
from tests.support.logs import PORT, SLUG, TOTAL, junit, pytest_log
from tests.support.processes import is_running, wait_for

LOOK = ("--max-lanes", "0")
SLUG_FIX = {"sitekit/slugify.py": demo_project.FIXES["sitekit/slugify.py"]}


@pytest.mark.slow
def test_one_test_passes_while_the_other_still_fails_but_only_once_committed(sitekit):
    sitekit.triage(*LOOK)
    sitekit.write(SLUG_FIX)
    assert "uncommitted" in sitekit.triage(*LOOK).findings["14"]["why"]
    sitekit.commit({})
    sitekit.write({"helper.py": ""})
    assert sitekit.triage(*LOOK).json["passed"] == []
    sitekit.write({"helper.py": None})
    result = sitekit.triage(*LOOK)
    assert (list(result.findings), result.json["passed"]) == (["15", "19"], ["14"])


@pytest.mark.slow
def test_a_test_that_was_not_reached_or_is_skipped_or_deleted_has_not_passed(sitekit):
    sitekit.commit({"issues.json": "[]"})
    first = sitekit.triage(*LOOK)
    for stops_early in (
        {"tests/test_broken.py": "import not_installed\n"},
        {".github/dawnpatrol.yml": "test: python -m pytest -x\nissues: issues.json\n"},
    ):
        sitekit.commit(stops_early)
        assert sitekit.triage(*LOOK).findings[first.about(SLUG)["id"]]["tests"] == [SLUG]
        sitekit.git("revert", "--no-edit", "HEAD")
    skipping = "import pytest\npytestmark = pytest.mark.skip\n" + demo_project.FILES["tests/test_slugify.py"]
    sitekit.commit({"tests/test_slugify.py": skipping, "tests/test_config.py": "def test_host():\n    pass\n"})
    finding = sitekit.triage(*LOOK).only
    assert (finding["tests"], "skipped" in finding["why"]) == ([SLUG], True)
    assert [name for name in first.findings if f"finding {name}" in "".join(sitekit.section("passed"))] == []


@pytest.mark.slow
def test_a_log_and_a_report_of_one_failure_are_one_finding(project):
    project.write({"ci.log": pytest_log(SLUG), "red.xml": junit([SLUG]), "green.xml": junit(passed=[SLUG])})
    name = project.triage("--ci", "ci.log", *LOOK).only["id"]
    assert project.triage("--ci", "red.xml", *LOOK).only["id"] == name
    assert project.triage("--ci", "green.xml").json["passed"] == [name]


def test_the_caps_hold_across_passes_and_across_calls(project):
    project.write({"ci.log": pytest_log(SLUG, PORT, TOTAL)})
    first = project.triage("--ci", "ci.log", "--max-lanes", "1", "--budget-runs", "3")
    assert first.json["usage"]["lanes_opened"] == 1
    capped = project.triage("--ci", "ci.log", "--max-lanes", "5", "--max-open-prs", "2")
    assert sorted(capped.states.values()) == ["awaiting-review", "awaiting-review", "inbox"]
    assert len(json.loads(project.git("show", "refs/dawnpatrol/local:ledger.json"))["lane_starts"]) == 2


def test_rank_is_red_then_bugs_by_priority_reactions_and_age(folder):
    issues = [
        {"number": 1, "title": "Add themes", "labels": ["enhancement", "P0"]},
        {"number": 2, "title": "Crash A", "created_at": "2026-03-01T00:00:00Z"},
        {"number": 3, "title": "Crash B", "createdAt": "2026-01-01T00:00:00Z"},
        {"number": 4, "title": "Crash C", "reactions": {"total_count": 9}},
        {"number": 5, "title": "Crash D", "labels": [{"name": "priority: high"}]},
        {"number": 6, "title": "Closed", "state": "CLOSED"},
        {"number": 7, "title": "A pull request", "pull_request": {"url": "x"}},
    ]
    folder.write({"issues.jsonl": "\n".join(map(json.dumps, issues))})
    result = folder.triage("--dry-run", "--ci", "-", "--issues", "issues.jsonl", stdin=pytest_log(SLUG))
    assert list(result.findings) == [result.about(SLUG)["id"], "5", "4", "3", "2", "1"]
    assert [path.name for path in folder.path.iterdir()] == ["issues.jsonl"]


@pytest.mark.slow
def test_budget_runs_bounds_the_passes_and_a_quiet_pass_ends_them(project):
    always_new = 'echo x >> ../count; echo "error: fault $(echo $(cat ../count)) in the gear box"; exit 1'
    project.commit({".github/dawnpatrol.yml": "test: sh check.sh\n", "check.sh": always_new})
    usage = project.triage("--budget-runs", "3", *LOOK).json["usage"]
    assert (usage["passes"], usage["stopped_by"], (project.path.parent / "count").read_text()) == (
        3,
        "budget-runs",
        "x\n" * 3,
    )
    project.commit({".github/dawnpatrol.yml": "test: 'true'\n"})
    assert project.triage("--max-runs", "9").json["usage"]["passes"] == 2


@pytest.mark.slow
def test_max_duration_ends_the_test_command_and_its_children(project):
    project.commit({".github/dawnpatrol.yml": "test: sleep 300 & echo $! > ../pid; wait\n"})
    assert project.triage("--max-duration", "5s", expect=1).status == "degraded"
    assert not is_running(int(wait_for(project.path.parent / "pid")))


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_second_run_is_locked_and_a_killed_one_blocks_nobody(project, how):
    project.commit({".github/dawnpatrol.yml": "test: test -e ../pid || { echo $$ > ../pid; exec sleep 300; }\n"})
    first = project.start("triage")
    sleeper = int(wait_for(project.path.parent / "pid"))
    assert project.triage().status == "locked"
    first.send_signal(how)
    first.communicate()
    if how == signal.SIGKILL:
        os.kill(sleeper, signal.SIGKILL)
    assert project.triage().status == "empty"
    assert sorted(run["status"] for run in project.stored_runs()) == ["empty", "interrupted", "locked"]


def test_the_test_command_gets_no_credentials(project):
    project.commit({".github/dawnpatrol.yml": "test: env > ../seen\n"})
    project.triage(env={"GITHUB_TOKEN": "token-for-github", "ANTHROPIC_API_KEY": "key-for-model", "MINE": "kept"})
    seen = (project.path.parent / "seen").read_text()
    assert ("-for-" in seen, "MINE=kept" in seen) == (False, True)


def test_someone_elses_loop_state_is_not_lost(project):
    project.write({"LOOP_STATE.md": "My notes\n", "issues.json": "[]"})
    project.triage("--issues", "issues.json")
    assert [path.read_text() for path in project.path.glob("LOOP_STATE.*.md")] == ["My notes\n"]
    project.write({"LOOP_STATE.md": "Tracked\n"})
    project.git("add", "--force", "LOOP_STATE.md")
    assert "tracked by git" in project.triage("--issues", "issues.json").stderr
    assert (project.path / "LOOP_STATE.md").read_text() == "Tracked\n"
