"""The reference morning, through every way of starting it."""

import subprocess
import sys

import pytest

from dawnpatrol.commands.helpers import demo_project
from tests.support.logs import PORT, SLUG
from tests.support.project import CHECKOUT

FIRST = "TRIAGE: 3 findings; opened 2 lanes; 1 left in inbox; passed=0 (never auto-merge)"
EMPTY = "EMPTY RUN: 0 findings -> archived 'nothing today', exit cheap"


def shim(project, python=(sys.executable,), arguments=("--budget-runs", "1", "--max-lanes", "2")):
    argv = [*python, CHECKOUT / "triage/triage.py", *arguments]
    done = subprocess.run(argv, cwd=project.path, env=project.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_two_lanes_open_and_are_reaped_once_the_bugs_are_fixed(sitekit):
    index = (sitekit.path / ".git/index").read_bytes()
    assert shim(sitekit) == FIRST
    assert sorted(path.name for path in sitekit.path.parent.iterdir()) == ["sitekit", "wt-finding-14", "wt-finding-15"]
    assert (sitekit.path / ".git/index").read_bytes() == index
    assert sitekit.git("status", "--porcelain", "--branch") == "## main"
    brief = (sitekit.path.parent / "wt-finding-14/DAWNPATROL_BRIEF.md").read_text()
    assert f"python -m pytest {SLUG}" in brief
    assert "hello-world-" in brief

    again = sitekit.triage()
    assert again.status == "unchanged"
    assert [(f["rank"], f["id"], f["kind"], f["class"], f["issues"], f["tests"]) for f in again.json["findings"]] == [
        (1, "14", "bug", "test", [14], [SLUG]),
        (2, "15", "bug", "test", [15], [PORT]),
        (3, "19", "feature", "none", [19], []),
    ]
    worktree = str(sitekit.path.parent / "wt-finding-14")
    assert again.findings["14"]["lane"] == {
        "branch": "triage/finding-14",
        "worktree": worktree,
        "pr": None,
        "verdict": None,
    }

    sitekit.commit(demo_project.FIXES | {"issues.json": "[]"})
    assert shim(sitekit) == EMPTY
    assert [path.name for path in sitekit.path.parent.iterdir()] == ["sitekit"]
    assert sitekit.git("branch", "--format=%(refname:short)") == "main"
    assert sitekit.section("tried")[-1].endswith(
        "] read CI (0 failing) + issues (0 open) -> nothing to triage; archived"
    )
    assert [line.split(" | ")[0][-10:] for line in sitekit.section("passed")] == ["finding 14", "finding 15"]


def test_the_shim_finds_the_checkouts_environment_from_a_bare_python(sitekit):
    sitekit.write({"ci.log": "== 3 passed in 0.1s =="})
    assert shim(sitekit, (sys._base_executable, "-S"), ["--dry-run", "--ci", "ci.log"]).startswith(
        "DRY RUN: 3 findings"
    )


def test_the_shim_names_the_set_up_command_where_there_is_no_environment(folder):
    folder.write({"triage/triage.py": (CHECKOUT / "triage/triage.py").read_text()})
    done = subprocess.run(
        [sys._base_executable, "-S", "triage/triage.py"], cwd=folder.path, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert f"make -C {folder.path} setup" in done.stderr


def test_a_projects_own_packages_do_not_replace_ours(sitekit):
    trap = "raise SystemExit('imported from the project')\n"
    sitekit.write(
        {"state/__init__.py": trap, "triage/__init__.py": trap, "yaml.py": trap, "ci.log": "== 3 passed in 0.1s =="}
    )
    assert list(sitekit.triage("--dry-run", "--ci", "ci.log", env={"PYTHONPATH": "."}).findings) == ["14", "15", "19"]


@pytest.mark.slow
def test_the_demo_ignores_the_repository_that_it_is_started_in(folder):
    result = folder.run("demo", "--json", env={"GITHUB_REPOSITORY": "acme/widgets"})
    assert result.json["mornings"] == [
        {"summary": FIRST, "worktrees": ["../wt-finding-14", "../wt-finding-15"]},
        {"summary": EMPTY, "worktrees": []},
    ]
    assert result.json["verdicts"] == {"14": "proven", "15": "suspect"}
    drift = result.json["drift"]
    assert (drift["pin"], drift["verdict"]) == ("linktools<2.0", "proven")
    assert drift["summary"].startswith("No commit changed. linktools went from 1.0 to 2.1")
    assert list(folder.path.iterdir()) == []
