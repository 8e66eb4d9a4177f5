"""What each job of the generated workflow holds, and what the linters say."""

import json
import re
import shutil

import pytest

from dawnpatrol.install.actions import lane_job_minutes
from lanes.agents.environment import CREDENTIALS
from lanes.agents.installs import PACKAGES
from state.config.project import Config
from state.config.yaml_file import load_yaml
from tests.dawnpatrol.install.support import (
    CI,
    CONFIG,
    EVERY_OPTION,
    SOURCE,
    WORKFLOW,
    init,
    installed_as,
    lint,
    needs_tools,
    text_of,
    yaml_of,
)
from tests.support.project import CHECKOUT, Project, clean_environment

WRITER = dict.fromkeys(("actions", "checks", "statuses"), "read")
WRITER |= dict.fromkeys(("contents", "issues", "pull-requests"), "write")


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    """A project with every option on."""
    home = tmp_path_factory.mktemp("full")
    others = {
        ".github/workflows/native.yaml": "name: C++ [linux]\non:\n  schedule: []\n",
        ".github/workflows/unnamed.yml": "on: push\n",
        ".github/workflows/labels.yml": "name: Labels\non: pull_request\n",
        ".github/workflows/nightly.yml": "name: Nightly\non: push\n",
        ".github/workflows/broken.yml": "on: [",
        CONFIG: "ignore: {workflows: nightly}\n"
        "agent: {name: claude, env: [TZ, GH_TOKEN, DAWNPATROL_TOKEN, PROXY_KEY]}\ntest_env: [DATABASE_URL]\n",
        ".github/actions/gems/action.yml": "runs: {steps: [uses: ruby/setup-ruby@v1]}\n",
    }
    project = Project.create(home / "widgets", clean_environment(home), CI | others)
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    init(project, *EVERY_OPTION)
    return project


def test_it_is_short(full):
    assert len(text_of(full).splitlines()) <= 270


@pytest.mark.parametrize(
    ("config", "minutes"),
    [
        ("{}", 35),
        ("{max_duration: 2m, max_lane_duration: 1m}", 35),
        ("{max_lane_duration: 1h}", 65),
        ("{max_duration: 90m, max_lane_duration: 1h}", 95),
        ("{max_duration: 12h}", 360),
    ],
)
def test_a_lane_job_outlasts_the_configured_limits(config, minutes):
    assert lane_job_minutes(load_yaml(config, Config, CONFIG)) == minutes


def test_both_lane_jobs_get_that_time_out(project):
    project.write({CONFIG: "max_lane_duration: 1h"})
    init(project, "--source", SOURCE)
    jobs = yaml_of(project)["jobs"]
    assert [jobs[name]["timeout-minutes"] for name in ("work", "verify")] == ["65", "65"]


def test_what_each_job_holds(full):
    workflow = yaml_of(full)
    held = {
        name: (job["permissions"], set(re.findall(r"secrets\W+\w+|github\.token|needs\.plan\.outputs\.seal", str(job))))
        for name, job in workflow.pop("jobs").items()
    }

    seal = "needs.plan.outputs.seal"
    for_work = (*CREDENTIALS["claude"], "ANTHROPIC_BASE_URL", "TZ", "PROXY_KEY", "DATABASE_URL")
    assert held == {
        "plan": (WRITER, {"secrets.DAWNPATROL_TOKEN", "github.token"}),
        "work": ({"contents": "read"}, {"github.token", *(f"secrets.{name}" for name in for_work)}),
        "verify": ({"contents": "read"}, {seal, "secrets.DATABASE_URL"}),
        "publish": (WRITER, {"secrets.DAWNPATROL_TOKEN", "github.token", seal}),
    }
    assert workflow["permissions"] == {}
    assert not re.search(r"secrets|token", json.dumps(workflow))


def test_every_step_is_pinned_and_takes_no_outside_text_as_code(full):
    for name, job in yaml_of(full)["jobs"].items():
        is_lane = name in ("work", "verify")
        checkout, *steps = job["steps"]
        ref = "needs.plan.outputs.base" if is_lane else "github.event.repository.default_branch"
        assert checkout["with"] == {"ref": f"${{{{ {ref} }}}}", "persist-credentials": "false"}
        assert int(job["timeout-minutes"]) <= 35
        assert not is_lane or job["strategy"]["fail-fast"] == "false"
        assert (PACKAGES["claude"] in str(job), "sandbox.sh" in str(job)) == (name == "work", is_lane)
        for step in (checkout, *steps):
            assert "${{" not in step.get("run", "")
            assert "dawnpatrol job" in step.get("run", "") or "env" not in step
            if action := step.get("uses"):
                is_pinned = re.fullmatch(r"actions/(checkout|(up|down)load-artifact)@[0-9a-f]{40}", action)
                sets_up = re.fullmatch(r"(actions|ruby)/setup-\w+@[0-9a-f]{40}", action)
                assert is_pinned or (is_lane and (sets_up or action.startswith("./")))
                assert "upload" not in action or step["with"]["retention-days"] == "1"


def test_with_no_config_the_lanes_have_the_sandbox_and_only_githubs_own_actions(project, full):
    project.write(CI)
    init(project, "--source", SOURCE)
    for name in ("work", "verify"):
        job = str(yaml_of(project)["jobs"][name])
        assert ("sandbox.sh" in job, "dawnpatrol job tools" in job) == (True, True)
        assert set(re.findall(r"'uses': '([\w.]+)/", job)) == {"actions", "."}
        assert "ruby/setup-ruby@" in str(yaml_of(full)["jobs"][name])


def test_init_warns_of_each_variable_that_it_cannot_pass_on(project):
    agent = {"name": "claude", "env": ["CLAUDE_CODE_USE_BEDROCK", "AWS_REGION", "AWS_SECRET_ACCESS_KEY", "AWS_*"]}
    for_tests = [
        "AWS_REGION",
        "aws_secret_access_key",
        "OPENAI_API_KEY",
        "GH_TOKEN",
        "HOOK",
        "LANE",
        "A }}",
        "JAVA_HOME",
    ]
    project.write({CONFIG: json.dumps({"agent": agent, "test_env": for_tests, "report_to": [{"slack": "${HOOK}"}]})})

    said = init(project, "--source", SOURCE)

    warned = [found[1] for line in said["warnings"] if (found := re.match(r"\S+ names (.*?), but the workflow", line))]
    assert warned == ["AWS_*", *for_tests[1:-1]]
    work, verify = (yaml_of(project)["jobs"][name]["steps"][-2]["env"] for name in ("work", "verify"))
    assert work["AWS_REGION"] == "${{ secrets.AWS_REGION || vars.AWS_REGION || env.AWS_REGION }}"
    assert {*agent["env"], *for_tests} & work.keys() == {*agent["env"][:3], "LANE"}
    assert list(verify) == ["LANE", "DAWNPATROL_DIGEST", "DAWNPATROL_SEAL", "AWS_REGION"]
    assert "ANTHROPIC_API_KEY" not in str(said["todo"])


def test_it_is_woken_by_the_watched_ci_workflows_only(full):
    assert yaml_of(full)["on"]["workflow_run"] == {
        "workflows": [".github/workflows/unnamed.yml", r"C\+\+ \[linux\]", "CI"],
        "branches": ["trunk"],
        "types": ["completed"],
    }


@needs_tools
def test_the_linters_pass_every_variant(tmp_path, project, full):
    variants = {"full": text_of(full)}
    project.write(CI)
    unknown = installed_as(tmp_path, {"url": (tmp_path / "gone").as_uri(), "dir_info": {}})
    for name, flags in {
        "no-source": (),
        "plain": ("--source", SOURCE),
        "on-failure": ("--source", ".", "--on-failure"),
        "on-comment": ("--source", SOURCE, "--on-comment", "--agent", "codex"),
    }.items():
        init(project, *flags, env=unknown)
        variants[name] = text_of(project)
        project.write({WORKFLOW: None, CONFIG: None})
    shutil.rmtree(project.path / ".github")
    project.write({f".github/workflows/{name}.yml": text for name, text in variants.items()})

    lint(project)


@needs_tools
def test_the_linters_pass_our_own_workflows_and_the_action(project):
    shutil.copytree(CHECKOUT / ".github", project.path / ".github")
    shutil.copy(CHECKOUT / "action.yml", project.path)
    # actionlint reads an action only through a workflow that uses it.
    user = "on: push\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
    project.write({".github/workflows/user.yml": f"{user}      - uses: ./ # zizmor: ignore[self-repository]\n"})

    lint(project, "action.yml")
