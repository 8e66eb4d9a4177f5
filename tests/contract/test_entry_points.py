"""The documented ways to start it, and the variables that it reads."""

import os
import pty
import re
import subprocess
import sys

import pytest

from tests.support.launchers import COMMAND
from tests.support.logs import SLUG, pytest_log
from tests.support.project import CHECKOUT

slow = pytest.mark.slow


@pytest.mark.parametrize(
    "start",
    [
        "-m triage.triage",
        pytest.param(f"'{CHECKOUT}/triage/triage.py'", id="triage/triage.py", marks=slow),
        pytest.param("-I -m dawnpatrol triage", marks=slow),
        pytest.param("-P -m dawnpatrol triage", marks=slow),
    ],
)
def test_python_starts_triage(folder, start):
    folder.write({"ci.log": pytest_log(SLUG)})
    done = folder.shell(f"'{sys.executable}' {start} --dry-run --json --ci ci.log")
    assert done.code == 0, done.stderr
    assert done.only["tests"] == [SLUG]


def test_version(folder):
    assert re.fullmatch(r"dawnpatrol \d+\.\d+\S*\n", folder.run("--version").stdout)


@slow
def test_a_saved_completion_script_is_still_answered(folder):
    env = {"_DAWNPATROL_COMPLETE": "bash_complete", "COMP_WORDS": "dawnpatrol run tri", "COMP_CWORD": "2"}
    assert folder.run(env=env).stdout.split() == ["plain,triage"]


@slow
def test_the_variables_that_name_github(hosted):
    hosted.ci(SLUG)
    clone = hosted.clone()
    clone.env |= {"GH_TOKEN": clone.env.pop("GITHUB_TOKEN"), "GITHUB_SERVER_URL": "https://git.example"}
    assert clone.triage("--dry-run").only["tests"] == [SLUG]
    assert clone.run("report", "--json").json["url"] == f"https://git.example/{clone.env['GITHUB_REPOSITORY']}"


@slow
def test_the_variable_that_pauses(hosted):
    assert hosted.morning(env={"DAWNPATROL_PAUSED": "true"}).status == "paused"


@slow
@pytest.mark.parametrize(("variables", "is_styled"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color(folder, variables, is_styled):
    folder.write({"ci.log": pytest_log(SLUG)})
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        env = folder.env | {"TERM": "xterm"} | variables
        argv = [*COMMAND, "triage", "--dry-run", "--ci", "ci.log"]
        subprocess.run(argv, cwd=folder.path, env=env, stdout=terminal, check=True)
        assert (b"\x1b[" in os.read(screen.fileno(), 1 << 16)) == is_styled
