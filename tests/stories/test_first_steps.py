"""A newcomer's slips and first runs: each names the next step."""

import pytest

from tests.dawnpatrol.install.support import CONFIG, SOURCE, init
from tests.support.logs import SLUG, pytest_log


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("triag", "Did you mean `dawnpatrol triage`?"),
        ("Docter --json", "Did you mean `dawnpatrol doctor`?"),
        ("help", "Did you mean `dawnpatrol --help`?"),
        ("status", "Did you mean `dawnpatrol triage --dry-run`?"),
        ("digest", "`dawnpatrol run NAME`"),
        ("--json runs", "--json goes after the command"),
        ("--verison", "Did you mean '--version'?"),
    ],
)
def test_a_slip_gets_the_right_command(folder, typed, advice):
    assert advice in folder.run(*typed.split(), expect=2).stderr


def test_triage_outside_a_repository_says_so(folder):
    assert "not in a git repository" in folder.triage("--dry-run", expect=2).stderr


def test_triage_with_no_known_tests_points_to_init(project):
    project.commit({"package.json": '{"scripts": {"test": "jest"}}'})
    assert "`dawnpatrol init`" in project.triage("--dry-run", expect=2).stderr


@pytest.mark.parametrize(("command", "findings"), [("exit 0", 0), ("echo; exit 1", 1)])
def test_a_silent_test_command_is_not_called_an_empty_file(project, command, findings):
    project.commit({CONFIG: f"test: {command}\n"})
    result = project.triage("--dry-run")
    assert (len(result.findings), result.stderr) == (findings, "")


def test_a_new_lane_without_a_pull_request_names_its_brief(project):
    project.commit({CONFIG: "test: cat ci.log; exit 1\n", "ci.log": pytest_log(SLUG)})
    result = project.run("triage")
    (brief,) = project.path.parent.glob("wt-finding-*/DAWNPATROL_BRIEF.md")
    assert f"read {brief}\n" in result.stderr
    assert result.stdout.splitlines()[-1].startswith("TRIAGE: ")
    assert project.run("lanes").stdout.split()[:4] == ["Finding", "State", "Branch", "PR"]


@pytest.mark.parametrize(
    ("origin", "is_told"), [(None, True), ("git@example.com:acme/w.git", True), ("git@github.com:acme/w.git", False)]
)
def test_init_says_when_its_workflow_has_nowhere_to_run(project, origin, is_told):
    if origin:
        project.git("remote", "add", "origin", origin)
    steps = init(project, "--source", SOURCE)["todo"]
    assert any("--heartbeat cron" in step for step in steps) == is_told
