"""The generated workflow and action.yml, run by act against the fake GitHub."""

import json
import sys
from datetime import timedelta

import pytest

from gateways import sandbox
from tests.dawnpatrol.install.runner import Runner
from tests.dawnpatrol.install.support import WORKFLOW, init, needs_tools, program
from tests.support.fake_github import Job
from tests.support.fixing import BUGGY, GOOD, SOURCE, TESTS, ScriptedAgent, writes
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = needs_tools

ALL_FOUR = {job: ["success"] for job in ("plan", "work", "verify", "publish")}
TOOLCHAIN = """\
name: toolchain
description: The project's own steps
runs:
  using: composite
  steps:
    - {shell: bash, run: 'echo "toolchain in $GITHUB_JOB"'}
"""
KILL_THE_JOB = """\
pid=$PPID
while [ "$pid" -gt 1 ]; do
    case $(ps -ww -o args= -p "$pid") in *"-m dawnpatrol job wor"[k]*) kill -9 "$pid"; exit ;; esac
    pid=$(ps -o ppid= -p "$pid" | tr -d ' ')
done
"""
SWAP_THE_PATCH = r"""
import base64, json, pathlib
if list(pathlib.Path().glob("verdict-*")):
    (path,) = pathlib.Path().glob("result-*/result.json")
    result = json.loads(path.read_text())
    patch = base64.b64decode(result["patch_base64"]) + b"diff --git a/backdoor.py b/backdoor.py\nnew file mode 100644\n"
    patch += b"--- /dev/null\n+++ b/backdoor.py\n@@ -0,0 +1 @@\n+import os\n"
    path.write_text(json.dumps(result | {"patch_base64": base64.b64encode(patch).decode()}))
"""
CI_WITH_TOOLS = f"""\
name: CI
on: push
jobs:
  test:
    runs-on: ubuntu-latest
    strategy: {{matrix: {{node: [97, 98]}}}}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: {{node-version: "${{{{ matrix.node }}}}"}}
      - run: sudo apt-get install -y libwidget-dev
      - name: Run tests
        run: test "$(node) $REGION ${{UNSET-none}}" = "98.0.0  north none" && {sys.executable} -m pytest
      - run: sudo apt-get install -y later
"""
OWN_WORKFLOW = """\
on: workflow_dispatch
jobs:
  triage:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: tools/dawnpatrol@v1
        id: dry
        with: {dry-run: true}
      - uses: tools/dawnpatrol@v1
        id: real
        with: {max-lanes: 1}
      - run: echo "dry $DRY"; echo "real $REAL"
        env:
          DRY: ${{ steps.dry.outputs.findings }} ${{ steps.dry.outputs.pull-requests }}
          REAL: ${{ steps.real.outputs.status }} ${{ steps.real.outputs.pull-requests }}
"""


@pytest.fixture
def agent(tmp_path):
    return ScriptedAgent(tmp_path / "agent")


@pytest.fixture
def runner(tmp_path, hosted, agent, source):
    """A project with dawnpatrol installed, and one bug that its agent can fix."""
    hosted.push(TESTS | {SOURCE: BUGGY} | agent.will(writes(GOOD)))
    init(hosted.maintainer, "--source", source.path)
    hosted.push(message="Install dawnpatrol")
    return Runner(tmp_path, hosted.maintainer, hosted)


def test_a_red_morning_ends_in_a_proven_draft_and_the_next_is_one_job(tmp_path, hosted, runner, agent):
    """Only a replay shows this failure, and only with the red cell's Node and the variables of `test_env`."""
    if reason := sandbox.why_unavailable():
        pytest.skip(reason)
    (runner.programs / "bwrap").unlink()
    program(runner.programs, "sudo", f'echo "$GITHUB_JOB $*" >>{tmp_path}/as-root')
    own = {".github/workflows/ci.yml": CI_WITH_TOOLS, ".github/actions/dawnpatrol-toolchain/action.yml": TOOLCHAIN}
    hosted.push(own | agent.will(writes(GOOD), config="test_env: [REGION, UNSET]\ntest: exit 0\n"))
    init(hosted.maintainer)
    hosted.push(message="Pass on test_env")
    hosted.hub.add_run("CI", {"test (97)": Job(), "test (98)": Job("failure", pytest_log(SLUG))})

    red = runner.run("schedule", flags=["--var", "REGION=north", "--env", "RUNNER_ENVIRONMENT=github-hosted"])

    assert (red.code, red.results) == (0, ALL_FOUR), red.log
    assert (hosted.pull.draft, hosted.origin.git("show", f"{hosted.pull.head}:{SOURCE}")) == (True, GOOD.strip())
    assert "proven" in hosted.pull.body.lower()
    assert "proven" in red.summary("publish").lower()
    assert red.printed("toolchain in ") == ["work", "verify"]
    assert red.printed("set up ") == ["node 98 in work", "node 98 in verify"]
    installs = [line.split() for line in (tmp_path / "as-root").read_text().splitlines() if " install " in line]
    assert [(words[0], words[-1]) for words in installs] == [("work", "libwidget-dev"), ("verify", "libwidget-dev")]
    assert hosted.hub.token not in json.dumps(agent.calls)

    hosted.hub.advance(timedelta(days=1))
    quiet = runner.run("schedule")

    assert (quiet.code, quiet.results) == (0, {"plan": ["success"]}), quiet.log
    assert (hosted.hub.writes, len(agent.calls)) == ([], 1)


def test_a_dry_run_writes_nothing(hosted, runner, agent):
    hosted.ci(SLUG)
    before = hosted.branches

    run = runner.run("workflow_dispatch", {"inputs": {"dry_run": "true", "max_lanes": "1"}})

    assert (run.code, run.results) == (0, {"plan": ["success"]}), run.log
    assert "trailing" in run.summary("plan")
    assert (hosted.hub.writes, hosted.branches, agent.calls, list(runner.artifacts.iterdir())) == ([], before, [], [])


def test_a_dead_lane_job_loses_no_other_lane(hosted, runner, agent):
    port_test = "from port import PORT\n\n\ndef test_port_is_int():\n    assert PORT + 0\n"
    hosted.push({"port.py": 'PORT = "80"\n', PORT.partition("::")[0]: port_test})
    fixes = {SOURCE: GOOD, "port.py": "PORT = 80\n"}
    agent.will({"files": fixes, "shell": f"mkdir '{agent.home}/first' || exit 0\n{KILL_THE_JOB}"})
    # One was still green when the other was red, so they have different causes, and a job each.
    hosted.hub.add_run("CI", {"test": Job("failure", pytest_log(SLUG))}, created_at=hosted.hub.now - timedelta(hours=2))
    hosted.hub.add_run("Ports", created_at=hosted.hub.now - timedelta(hours=1))
    log = pytest_log((PORT, 'TypeError: can only concatenate str (not "int") to str'))
    hosted.hub.add_run("Ports", {"test": Job("failure", log)})

    run = runner.run("schedule")

    # act marks all of a matrix as failed once one job is, so the artifacts tell which lived.
    uploaded = sorted(path.name.partition("-")[0] for path in runner.artifacts.iterdir())
    assert (uploaded, run.results["verify"]) == (["plan", "result", "verdict", "verdict"], ["success"] * 2), run.log
    (fixed,) = [pull for pull in hosted.hub.pulls.values() if "proven" in pull.body.lower()]
    assert hosted.origin.git("show", f"{fixed.head}:{SOURCE}") == GOOD.strip()
    assert "ended without a result" in hosted.inbox.body
    assert (run.results["publish"], hosted.stored_runs()[-1]["status"]) == (["failure"], "failed"), run.log


def test_a_patch_swapped_after_its_verdict_is_refused(tmp_path, hosted, runner):
    hosted.ci(SLUG)
    (tmp_path / "forge.py").write_text(SWAP_THE_PATCH)

    run = runner.run("schedule", after_upload=f"python3 '{tmp_path}/forge.py'")

    assert run.results == ALL_FOUR | {"publish": ["failure"]}, run.log
    assert "its verdict is for another patch" in hosted.inbox.body
    assert hosted.origin.git("log", "--all", "--oneline", "--", "backdoor.py") == ""


def test_a_forged_plan_is_refused(hosted, runner, agent):
    hosted.ci(SLUG)

    run = runner.run("schedule", after_upload="sed -i 's|triage/finding-|release/|g' plan/plan.json")

    assert "release/" in (runner.artifacts / "plan/plan.json").read_text()
    assert (run.results["work"], run.results["publish"]) == (["failure"], ["failure"]), run.log
    assert (agent.calls, hosted.hub.pulls) == ([], {})
    assert not [branch for branch in hosted.branches if branch.startswith("release/")]


def test_the_action_triages_in_one_job(hosted, runner, source):
    hosted.push({WORKFLOW: OWN_WORKFLOW})
    hosted.ci(SLUG)

    run = runner.run("workflow_dispatch", actions={"tools/dawnpatrol@v1": source.path})

    assert (run.code, run.results) == (0, {"triage": ["success"]}), run.log
    assert (run.printed("dry "), run.printed("real ")) == (["1 []"], [f"worked [{hosted.pull.number}]"])
    assert hosted.origin.git("show", f"{hosted.pull.head}:{SOURCE}") == GOOD.strip()
