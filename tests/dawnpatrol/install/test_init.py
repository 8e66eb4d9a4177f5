"""`dawnpatrol init`: what it writes, and what it leaves."""

import os
import pty
import subprocess

import pytest

from dawnpatrol.install.choices import checked_cron, checked_timezone, default_cron
from gateways.errors import UsageError
from state.config.project import load_config
from tests.dawnpatrol.install.support import CI, CONFIG, EVERY_OPTION, SOURCE, WORKFLOW, init, text_of, yaml_of
from tests.support.fixing import TESTS
from tests.support.launchers import COMMAND
from tests.support.project import CHECKOUT
from tests.support.replay import workflow


def test_a_first_run_writes_both_files_and_says_what_is_left(project):
    project.commit(TESTS | {"requirements.txt": "click\n"})

    printed = project.at(project.path / "tests").run("init", "--yes", "--agent", "codex", "--source", SOURCE).stdout

    assert project.git("ls-files", "--others").split() == [CONFIG, WORKFLOW]
    config = load_config(project.path)
    assert (config.test, config.setup) == ("python -m pytest -q", "pip install -r requirements.txt")
    assert config.agent.name == "codex"
    for step in ("OPENAI_API_KEY", "create and approve pull requests", "branch protection", "deploy previews"):
        assert step in printed


def test_only_the_plan_job_may_start_jobs_again_and_only_with_rerun(project):
    def may_start():
        init(project, "--source", SOURCE)
        return [name for name, job in yaml_of(project)["jobs"].items() if job["permissions"].get("actions") == "write"]

    assert may_start() == []
    project.write({CONFIG: "rerun: [CI]\n"})
    assert may_start() == ["plan"]


def test_it_remembers_its_options_and_updates_only_what_changed(project):
    project.write(CI)
    assert init(project, *EVERY_OPTION, "--cron", "5  4 * * *")["written"] == [CONFIG, WORKFLOW]
    # Saved by an editor on Windows.
    project.write({WORKFLOW: "\ufeff" + text_of(project).replace("\n", "\r\n")})

    again = init(project)
    assert (again["written"], again["kept"]) == ([], [])

    assert init(project, "--no-on-comment", "--agent", "none")["written"] == [CONFIG, WORKFLOW]
    triggers = yaml_of(project)["on"]
    assert triggers["schedule"] == [{"cron": "5 4 * * *", "timezone": "Europe/Berlin"}]
    assert set(triggers) == {"schedule", "workflow_dispatch", "workflow_run"}
    assert (load_config(project.path).agent, "ANTHROPIC" in text_of(project)) == (None, False)


@pytest.mark.slow
def test_edits_are_kept_until_forced_and_the_config_even_then(project):
    init(project, "--source", SOURCE)
    edited = {CONFIG: text_of(project, CONFIG) + "labels: [bot]\n", WORKFLOW: text_of(project).replace("ubuntu", "big")}
    project.write(edited)

    left = init(project, "--agent", "claude")
    assert (left["written"], left["kept"]) == ([], [WORKFLOW])
    assert "--force" in left["warnings"][-1]
    assert any("Set `agent: claude`" in step for step in left["todo"])
    assert "-    runs-on: big-latest\n+    runs-on: ubuntu-latest" in init(project, "--diff", "--force")["diff"]
    assert {name: text_of(project, name) for name in edited} == edited

    assert init(project, "--force")["written"] == [WORKFLOW]
    assert (text_of(project, CONFIG), "big-latest" in text_of(project)) == (edited[CONFIG], False)


def test_files_that_it_never_wrote_are_kept_under_either_suffix(project):
    theirs = {".github/dawnpatrol.yaml": "test: make\n", ".github/workflows/dawnpatrol.yaml": "on: push\n"}
    project.commit(theirs)

    assert init(project, "--source", SOURCE)["kept"] == [".github/workflows/dawnpatrol.yaml"]
    assert project.git("status", "--porcelain") == ""


def test_at_a_terminal_it_asks_three_things_and_the_answers_stay_text(project):
    ours, theirs = pty.openpty()
    answer = 'make "test: all" # ${{ x }} << y >>'
    os.write(ours, f"{answer}\n\nclaude\n".encode())
    argv = [*COMMAND, "init", "--source", SOURCE]
    subprocess.run(argv, cwd=project.path, env=project.env, stdin=theirs, capture_output=True, check=True, timeout=60)
    os.close(ours)
    os.close(theirs)

    assert init(project)["written"] == []
    config = load_config(project.path)
    assert (config.test, config.setup, config.agent.name) == (answer, None, "claude")


def test_bad_input_writes_nothing(project, folder):
    assert "not in a git repository" in folder.run("init", "--yes", expect=2).stderr
    assert "--cron '17 6 * * 1-5'" in project.run("init", "--yes", "--cron", "@daily", expect=2).stderr
    assert not (project.path / ".github").exists()


@pytest.mark.parametrize(
    "cron",
    ["", "0 6 * *", "0 0 6 * * *", "61 6 * * *", "0 6 L * *", "0 6 * * 1#2", "0 6 * * 7", "* * * * *", "0 6 31 2 *"],
)
def test_a_schedule_that_github_would_not_run_is_refused(cron):
    with pytest.raises(UsageError, match="not a schedule"):
        checked_cron(cron)


@pytest.mark.parametrize("cron", ["*/5 * * * *", "17 6 * JAN-JUN MON-FRI", "0 6,18 1 * 0"])
def test_other_schedules_are_taken(cron):
    assert checked_cron(cron) == cron


def test_the_default_schedule_is_off_the_busy_minutes():
    minutes = {int(checked_cron(default_cron(f"project-{number}")).split()[0]) for number in range(100)}
    assert len(minutes) > 20
    assert all(minute % 5 for minute in minutes)


def test_time_zones_are_spelled_for_the_user():
    assert (checked_timezone("america/new york"), checked_timezone("utc")) == ("America/New_York", None)
    with pytest.raises(UsageError, match="Did you mean Europe/Berlin"):
        checked_timezone("Berlin")


def test_our_own_workflow_is_what_init_writes(project):
    project.write({CONFIG: (CHECKOUT / CONFIG).read_text()})

    init(project, "--source", ".", "--cron", "0 6 * * 1-5")

    assert text_of(project) == (CHECKOUT / WORKFLOW).read_text(), "Run `dawnpatrol init` in the checkout."


def test_on_failure_follows_the_events_that_the_config_lets_in(project):
    tests = "name: Tests\non:\n  workflow_run: {workflows: [Build]}\n"
    project.commit({".github/workflows/tests.yml": tests})
    assert any("`events`" in warning for warning in init(project, "--on-failure")["warnings"])
    project.commit({CONFIG: "events: workflow_run\n"})
    init(project)
    workflow = yaml_of(project)
    assert workflow["on"]["workflow_run"]["workflows"] == ["Tests"]
    assert """'["push", "schedule", "workflow_dispatch", "workflow_run"]'""" in workflow["jobs"]["plan"]["if"]


def test_where_a_job_can_be_replayed_no_guess_becomes_the_test_that_judges_patches(project):
    project.commit(workflow("cargo test --workspace") | {"Cargo.toml": ""})
    todo = init(project, "--source", SOURCE)["todo"]
    assert (yaml_of(project, CONFIG).get("test"), [step for step in todo if "`test`" in step]) == (None, [])
    project.commit(workflow("cargo test", **{"runs-on": "windows-latest"}))
    init(project)
    assert yaml_of(project, CONFIG)["test"].startswith("cargo test")
