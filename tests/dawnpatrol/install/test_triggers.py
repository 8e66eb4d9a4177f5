"""Which events start a job and join the concurrency group. act evaluates the workflow's own expressions."""

import pytest
import yaml

from tests.dawnpatrol.install.runner import REPOSITORY, Runner
from tests.dawnpatrol.install.support import CI, EVERY_OPTION, init, needs_tools, yaml_of
from tests.support.project import Project, clean_environment

pytestmark = needs_tools


def ci(**changes):
    run = {"name": "CI", "conclusion": "failure", "event": "push", "head_branch": "main", "head_repository": REPOSITORY}
    return "workflow_run", {"workflow_run": run | changes}


def comment(body="/dawnpatrol go", association="MEMBER", kind="User"):
    return "issue_comment", {"comment": {"body": body, "author_association": association, "user": {"type": kind}}}


WANTED = {
    "schedule": ("schedule", {}),
    "dispatch": ("workflow_dispatch", {}),
    "red CI": ci(),
    "a nightly that timed out": ci(conclusion="timed_out", event="schedule"),
    "a job past its timeout-minutes": ci(conclusion="cancelled"),
    "a command": comment(),
}
UNWANTED = {
    "green CI": ci(conclusion="success"),
    "skipped CI": ci(conclusion="skipped"),
    "a pull request's run that was cancelled": ci(conclusion="cancelled", event="pull_request"),
    "another branch": ci(head_branch="triage/finding-1"),
    "a fork's main": ci(head_repository={"full_name": "stranger/widgets"}),
    "a pull request": ci(event="pull_request"),
    "our own run": ci(name="dawnpatrol", event="schedule"),
    "chat": comment("Thanks!"),
    "our own hint, posted with a PAT": comment("Reply `/dawnpatrol retry` to try again."),
    "a stranger": comment(association="CONTRIBUTOR"),
    "a bot": comment(kind="Bot"),
}


@pytest.fixture(scope="module")
def probe(tmp_path_factory, no_network):
    """The workflow's triggers and conditions, around jobs that only print."""
    home = tmp_path_factory.mktemp("probe")
    project = Project.create(home / "widgets", clean_environment(home) | no_network, CI)
    init(project, *EVERY_OPTION)
    real = yaml_of(project)
    step = {"run": 'echo "group $GROUP"', "env": {"GROUP": real["concurrency"]["group"]}}
    jobs = {
        "group": {"runs-on": "ubuntu-latest", "steps": [step]},
        "plan": {"runs-on": "ubuntu-latest", "if": real["jobs"]["plan"]["if"], "steps": [{"run": "true"}]},
    }
    workflow = {"name": real["name"], "on": list(real["on"]), "jobs": jobs}
    project.commit({"probe.yml": yaml.safe_dump(workflow)})

    def outcome(event, *flags):
        run = Runner(tmp_path_factory.mktemp("run"), project).run(
            *event, workflow="probe.yml", flags=("--env", "GITHUB_RUN_ID=77", *flags)
        )
        assert run.code == 0, run.log
        return "plan" in run.results, *run.printed("group ")

    return outcome


@pytest.mark.parametrize("name", WANTED)
def test_these_start_a_job_in_the_one_group(probe, name):
    assert probe(WANTED[name]) == (True, "dawnpatrol-patrol")


@pytest.mark.parametrize("name", UNWANTED)
def test_these_start_none_and_displace_nothing(probe, name):
    assert probe(UNWANTED[name]) == (False, "dawnpatrol-77")


def test_the_variable_pauses_it(probe):
    assert probe(WANTED["schedule"], "--var", "DAWNPATROL_PAUSED=true") == (False, "dawnpatrol-patrol")
