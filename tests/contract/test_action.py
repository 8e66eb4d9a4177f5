"""The action's inputs and outputs, and the scripts that generated workflows call."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.contract.release import released_json
from tests.contract.workflow_runner import filled, run_step
from tests.support.logs import PORT, SLUG
from tests.support.project import CHECKOUT

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
RELEASE = released_json("action.json")
# Nothing is installed: a new environment sees our packages, so pip finds every requirement met.
STAND_INS = {
    "python3": f"""[ "$2 $3" = "-m venv" ] || exec '{sys.executable}' "$@"
'{sys.executable}' -m venv --without-pip "$4"
echo '{sysconfig.get_path("purelib")}' >"$(echo "$4"/lib/*/site-packages)/packages.pth" """,
    "npm": 'echo "$@" >"$RUNNER_TEMP/npm"',
    "bwrap": 'echo "$@" >"$RUNNER_TEMP/bwrap"',
}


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


@pytest.mark.slow
def test_the_action_installs_with_the_scripts_and_sets_every_output(hosted, tmp_path):
    hosted.configure("agent: claude\n")
    hosted.ci(SLUG, PORT)
    clone, temp = hosted.clone(), tmp_path / "temp"
    (temp / "bin").mkdir(parents=True)
    for name, script in STAND_INS.items():
        (temp / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (temp / "bin" / name).chmod(0o755)
    (temp / "path").write_text(f"{clone.env['PATH']}\n{temp / 'bin'}\n")
    inputs = dict.fromkeys(ACTION["inputs"], "") | {"token": clone.env.pop("GITHUB_TOKEN"), "dry-run": "false"}
    inputs |= {"max-lanes": "1", "max-open-prs": "3", "max-cost": "1.5", "max-duration": "5m"}
    context = {"inputs": inputs, "steps": {}}

    for step in ACTION["runs"]["steps"]:
        if step.get("id"):
            # The agent was only there to be installed.
            clone.write({".github/dawnpatrol.yml": "handover: pr\n"})
        env = {"GITHUB_ACTION_PATH": str(CHECKOUT), "GITHUB_PATH": str(temp / "path"), "PIP_NO_INDEX": "1"}
        env["PATH"] = os.pathsep.join(reversed((temp / "path").read_text().splitlines()))
        context["steps"][step.get("id")] = {"outputs": run_step(step, clone, context, temp, env)}

    assert "claude-code@" in (temp / "npm").read_text()
    assert (temp / "bwrap").exists()
    assert (temp / "dawnpatrol/bin/dawnpatrol").exists()
    outputs = {name: filled(ACTION["outputs"][name]["value"], context) for name in RELEASE["outputs"]}
    report = json.loads(Path(outputs.pop("report")).read_text())
    pulls = f"[{hosted.pull.number}]"
    assert outputs == {"status": "worked", "run-id": report["run_id"], "findings": "2", "pull-requests": pulls}
