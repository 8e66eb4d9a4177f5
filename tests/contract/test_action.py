"""The action's inputs and outputs, and the scripts that generated workflows call."""

import re
import subprocess

import pytest
import yaml

from tests.contract.release import released_json
from tests.support.project import CHECKOUT

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
RELEASE = released_json("action.json")


def test_inputs_keep_their_names_and_defaults():
    today = {name: entry.get("default") for name, entry in ACTION["inputs"].items()}
    assert today.items() >= RELEASE["inputs"].items()
    assert [name for name, entry in ACTION["inputs"].items() if entry.get("required")] == []


def test_outputs_keep_their_names():
    assert set(ACTION["outputs"]) >= set(RELEASE["outputs"])


@pytest.mark.parametrize("path", RELEASE["scripts"])
def test_a_runner_script_is_where_it_was(path):
    assert subprocess.run(["sh", "-n", CHECKOUT / path]).returncode == 0


def test_the_action_calls_only_files_that_exist():
    paths = re.findall(r"\$GITHUB_ACTION_PATH/([\w./-]+)", str(ACTION["runs"]))
    assert paths
    assert [path for path in paths if not (CHECKOUT / path).is_file()] == []
