"""What a new user meets first says what to do next."""

import json
import os

import pytest

from dawnpatrol.commands.helpers.job_options import workflow_with
from dawnpatrol.doctor import CHECKS
from dawnpatrol.doctor.context import DoctorContext
from gateways.clock import Deadline
from gateways.errors import UsageError
from lanes.replay.workflow.listing import list_jobs

WORKFLOWS = {
    ".github/workflows/ci.yml": "on: push\njobs: {test: {steps: [run: a]}, lint: {steps: [run: b]}}",
    ".github/workflows/docs.yml": "on: push\njobs: {lint: {steps: [run: c]}}",
}


def test_a_job_needs_its_workflow_only_if_several_have_it():
    listing = list_jobs(WORKFLOWS.get, ["ci.yml", "docs.yml"], "acme/widgets", "main")
    assert workflow_with("test", listing) == workflow_with("test (3.12)", listing) == "ci.yml"
    with pytest.raises(UsageError, match=r"--workflow: ci\.yml, docs\.yml"):
        workflow_with("lint", listing)
    with pytest.raises(UsageError, match="No workflow has a job with the id 'tests'"):
        workflow_with("tests", listing)


def test_doctor_says_why_github_is_not_in_use(project, monkeypatch):
    monkeypatch.chdir(project.path)
    monkeypatch.delenv("GITHUB_REPOSITORY", raising=False)

    def origin(*, local=False):
        return CHECKS["origin"](DoctorContext(Deadline(60), None, local=local, run_tests=False))

    assert "no remote named origin" in origin().detail and "--repo" in origin().remedy
    project.git("remote", "add", "origin", project.path)
    assert "origin is not on GitHub" in origin().detail
    assert "--local was given" in origin(local=True).detail
    project.write({".github/dawnpatrol.yml": "github: false\n"})
    assert "`github: false`" in origin().detail and not origin().remedy


def test_a_dry_run_owns_up_to_its_python_and_says_how_to_give_a_go_ahead(project):
    wish = {"number": 7, "title": "Add a Welsh locale", "labels": ["enhancement"]}
    project.commit({"tests/test_a.py": "import not_installed\n", "issues.json": json.dumps([wish])})
    project.write({".github/dawnpatrol.yml": "issues: issues.json\n"})
    said = project.run("triage", "--dry-run", env={"PATH": os.defpath}).stderr
    assert "dawnpatrol's own Python" in said and "`dawnpatrol go 7`" in said


def test_a_missing_module_in_a_given_log_is_not_blamed_on_our_python(project):
    project.commit({"tests/test_a.py": "", "ci.log": "E   ModuleNotFoundError: No module named 'gone'\n"})
    result = project.run("triage", "--dry-run", "--ci", "ci.log", env={"PATH": os.defpath})
    assert "No module named" in result.stdout and "own Python" not in result.stderr


def test_before_any_run_the_schedules_and_the_report_do_not_mislead(project):
    project.write({".github/workflows/dawnpatrol.yml": "on: {schedule: [cron: 0 6 * * *]}\n"})
    assert "as its own workflow says" in project.run("tick", "--dry-run").stdout
    assert "No run is on record" in project.run("report").stdout
