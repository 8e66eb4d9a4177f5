"""The command runs whole. Tables of settings call one check, against the same fake, to stay quick."""

import json
import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest

from dawnpatrol.doctor import CHECKS
from dawnpatrol.doctor.context import DoctorContext
from gateways.clock import Deadline
from gateways.errors import UsageError
from tests.dawnpatrol.doctor.support import doctor, named
from tests.dawnpatrol.install.support import init, installed_as
from tests.support.fake_github import Protection, Ruleset
from tests.support.hosted import STATE_BRANCH

CONFIG, WORKFLOW = ".github/dawnpatrol.yml", ".github/workflows/dawnpatrol.yml"
GRANTS = "{actions: read, checks: read, statuses: read, contents: write, issues: write, pull-requests: write}"
FRIDAY = datetime(2027, 1, 8, 6, 5, tzinfo=UTC)


def workflow(schedule="cron: 0 6 * * 1-5", grants=GRANTS):
    job = f"{{permissions: {grants}, env: {{GITHUB_TOKEN: '${{{{ github.token }}}}'}}}}"
    return {WORKFLOW: f"\ufeffon:\r\n  schedule:\r\n    - {schedule}\r\njobs:\r\n  plan: {job}\r\n"}


def store(hosted, files):
    lines = [
        f"100644 blob {hosted.hub.repo.git('hash-object', '-w', '--stdin', stdin=text)}\t{name}\n"
        for name, text in files.items()
    ]
    commit = hosted.origin.git("commit-tree", hosted.hub.repo.git("mktree", stdin="".join(lines)), "-m", "State")
    hosted.origin.git("update-ref", f"refs/heads/{STATE_BRANCH}", commit)


def ran_at(when):
    return {"runs.jsonl": json.dumps({"run_id": "1", "status": "empty", "started_at": when.isoformat()})}


@pytest.fixture
def check(hosted, monkeypatch):
    monkeypatch.chdir(hosted.maintainer.path)
    for name, value in (hosted.maintainer.env | hosted.hub.env).items():
        monkeypatch.setenv(name, value)

    def one(name, at=None, **options):
        monkeypatch.setenv("DAWNPATROL_CLOCK_OFFSET", str((at - datetime.now(UTC)).total_seconds() if at else 0))
        return CHECKS[name](DoctorContext(Deadline(60), None, **{"local": False, "run_tests": False} | options))

    return one


def test_a_sound_set_up_is_checked_without_a_write_or_a_run(hosted, tmp_path):
    ran = tmp_path / "ran"
    config = f"test: touch {ran}\nsetup: touch {ran}\nagent: {{name: claude, sandbox: false}}\n"
    hosted.push({CONFIG: config, **workflow()})
    hosted.hub.add_run("dawnpatrol")
    hosted.hub.token_role, hosted.hub.rulesets = "admin", [Ruleset(1)]
    store(hosted, ran_at(datetime.now(UTC)))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/claude").write_text(f"#!/bin/sh\ntouch {ran}\n")
    (tmp_path / "bin/claude").chmod(0o755)
    clone, branches = hosted.clone(), hosted.branches
    refs = clone.git("for-each-ref")
    checks = doctor(clone, env={"PATH": f"{tmp_path / 'bin'}:{clone.env['PATH']}", "ANTHROPIC_API_KEY": "dummy"})
    assert named(checks, "unknown") == {"write access"}
    assert (hosted.hub.writes, hosted.branches, ran.exists()) == ([], branches, False)
    assert (clone.git("for-each-ref"), clone.git("status", "--porcelain")) == (refs, "")


def test_each_problem_has_its_own_line(hosted):
    hosted.push({CONFIG: "test: no-such-runner\nagent: codex\n", **workflow(grants="read-all")})
    hosted.hub.add_run("dawnpatrol").workflow.state = "disabled_inactivity"
    hosted.hub.fail("GET", "/check-runs", 403)
    store(hosted, {"ledger.json": "{"})
    checks = doctor(hosted.clone(), expect=1)
    problems = {"read access", "branch rules", "test command", "agent", "workflow", "workflow permissions", "state"}
    assert named(checks, "problem") == problems
    assert named(checks, "unknown") == {"write access", "pull request setting", "heartbeat", "approvals", "deliveries"}
    assert checks["read access"]["remedy"] == "Give it `checks: read`."
    assert "60 days" in checks["workflow"]["detail"] and "damaged" in checks["state"]["detail"]


def test_a_wrong_config_and_a_wrong_token_hide_nothing_else(hosted):
    hosted.push({CONFIG: "tets: x\n", **workflow()})
    checks = doctor(hosted.clone(), env={"GITHUB_TOKEN": "expired-token"}, expect=2)
    assert named(checks, "problem") == {"config", "token"}
    assert named(checks, "ok") == {"repository", "origin", "replay", "workflow permissions", "ticks"}
    assert checks["config"]["remedy"] == "Did you mean `test`?"


def test_an_outage_is_not_ok_and_is_asked_about_once(hosted):
    hosted.push(workflow())
    hosted.hub.fail("GET", "", 503)
    store(hosted, {"ledger.json": '{"version": 999}'})
    checks = doctor(hosted.clone(), expect=1)
    assert (named(checks, "problem"), checks["state"]["remedy"]) == ({"state"}, "Upgrade dawnpatrol.")
    assert {"token", "read access", "branch rules", "workflow"} <= named(checks, "unknown")
    assert {request.path for request in hosted.hub.requests} == {"/repos/acme/widgets"}


def test_text_outside_a_repository_is_inert(folder):
    folder.write({CONFIG: "test: \"nope '##[error]x'\"\n"})
    printed = folder.run("doctor", "--local", expect=1).stdout
    rows = [" ".join(line.split()) for line in printed.splitlines()]
    assert f"problem repository {folder.path} is not in a git repository." in rows
    assert "could not check token GitHub is not in use." in rows
    assert "[error]x" in printed and "##[" not in printed


def test_run_tests_runs_setup_in_a_checkout_of_its_own(project):
    project.commit({CONFIG: "setup: echo true > made.sh\ntest: sh made.sh\n"})
    checks = doctor(project, "--run-tests", expect=None)
    assert checks["test command"]["status"] == "ok" and "exited with 0" in checks["test command"]["detail"]
    assert not (project.path / "made.sh").exists()


def test_branch_rules(hosted, check):
    for role, rulesets, protection, status in [
        (None, [], None, "problem"),
        (None, [Ruleset(0, ("deletion", "non_fast_forward"))], None, "problem"),
        (None, [Ruleset(1)], None, "ok"),
        (None, [Ruleset(others=("update",))], None, "ok"),
        (None, [Ruleset(1, bypass="pull_requests_only")], None, "problem"),
        (None, [Ruleset(1, bypass="always"), Ruleset(2)], None, "ok"),
        (None, [Ruleset(1, bypass=None)], None, "unknown"),
        (None, [], Protection(1), "unknown"),
        ("write", [Ruleset(1, bypass="always")], Protection(1), "unknown"),
        ("admin", [], Protection(1), "ok"),
        ("admin", [], Protection(0), "problem"),
        ("admin", [], Protection(1, enforce_admins=False), "problem"),
        ("admin", [], Protection(1, bypassers=("maintainer",)), "unknown"),
    ]:
        hosted.hub.token_role, hosted.hub.rulesets, hosted.hub.protection = role, rulesets, protection
        assert check("branch rules").status == status, (role, rulesets, protection)
    hosted.hub.protection = None
    hosted.hub.fail("GET", "/rules/", 403, times=1)
    hosted.hub.fail("GET", "/rules/", 403, message="Upgrade to GitHub Pro or make this repository public")
    assert [check("branch rules").status for _ in range(2)] == ["unknown", "problem"]


def test_settings_and_roles(hosted, check, monkeypatch):
    hosted.hub.token_role, hosted.hub.actions_may_open_pulls = "admin", False
    assert check("pull request setting").status == "problem"
    hosted.hub.token_role, hosted.hub.token = "read", "a-persons-token"
    monkeypatch.setenv("GITHUB_TOKEN", hosted.hub.token)
    assert (check("pull request setting").status, check("write access").status) == ("unknown", "problem")


def test_a_missing_or_unpushed_workflow(hosted, check):
    assert check("workflow").remedy == "Run `dawnpatrol init`."
    hosted.maintainer.write(workflow())
    assert "push it" in check("workflow").remedy


def test_a_workflow_without_a_source_is_a_problem(hosted, check, tmp_path):
    init(hosted.maintainer, env=installed_as(tmp_path, {"url": (tmp_path / "gone").as_uri(), "dir_info": {}}))
    hosted.hub.add_run("dawnpatrol")
    assert "--source" in check("workflow").remedy


def test_heartbeat(hosted, check):
    hosted.maintainer.write(workflow())
    hosted.hub.add_run("dawnpatrol", created_at=FRIDAY)
    assert [check("heartbeat", FRIDAY + timedelta(days)).status for days in (2, 5)] == ["unknown", "problem"]
    store(hosted, ran_at(FRIDAY))
    statuses = [check("heartbeat", FRIDAY + timedelta(hours=hours)).status for hours in (60, 72 + 19, 72 + 21)]
    assert statuses == ["ok", "ok", "problem"]
    hosted.maintainer.write(workflow("{cron: 0 6 * * 1-5, timezone: Asia/Bangkok}"))
    assert "due Sun 2027-01-10 23:00 UTC" in check("heartbeat", FRIDAY).detail
    for schedule in ("cron: '@daily'", "cron: 0 6 31 2 *", "{cron: 0 6 * * *, timezone: Mars/Base}"):
        hosted.maintainer.write(workflow(schedule))
        with pytest.raises(UsageError, match="The workflow's"):
            check("heartbeat")


def test_whether_a_test_command_can_start(hosted, check):
    for config, status in [
        ({"test": f"CI=1 {sys.executable} -m pytest -q 2>&1 | cat"}, "ok"),
        ({"test": f"{sys.executable} -m no_such_runner"}, "problem"),
        ({"test": "sh absent.sh"}, "problem"),
        ({"test": "./README.md"}, "problem"),
        ({"test": "pytest 'unclosed"}, "problem"),
        ({"test": "no-such-runner", "setup": "true"}, "unknown"),
        ({"test": "cd web && ./check"}, "unknown"),
        ({"test": "ulimit -n 512; pytest"}, "unknown"),
        ({"revert": True}, "problem"),
        ({}, "unknown"),
    ]:
        hosted.maintainer.write({CONFIG: json.dumps(config)})
        assert check("test command").status == status, config
    for command, status in [("no-such-runner", "problem"), ("exit 3", "unknown")]:
        hosted.maintainer.write({CONFIG: f"test: {command}"})
        assert check("test command", run_tests=True).status == status


def test_a_lane_brings_its_own_python(hosted, check, monkeypatch, tmp_path):
    hosted.maintainer.write({CONFIG: "test: python -m pytest"})
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [check("test command", local=local).status for local in (False, True)] == ["unknown", "problem"]


def test_a_missing_sandbox_is_a_problem(check, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = check("sandbox")
    assert result.status == "problem" and "bubblewrap" in result.detail
