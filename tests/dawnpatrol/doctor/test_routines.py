"""What `doctor` sees of routines and their heartbeats."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from dawnpatrol.doctor import CHECKS
from dawnpatrol.doctor.context import DoctorContext
from dawnpatrol.install.local.clone import Clone
from gateways.clock import Deadline
from gateways.git import Repository
from tests.dawnpatrol.doctor.support import doctor, named
from tests.dawnpatrol.install.support import SOURCE, init

slow = pytest.mark.slow
SEVEN = datetime(2027, 1, 8, 7, 0, tzinfo=UTC)
ABOUT_ACTIONS = {"pull request setting", "workflow", "workflow permissions", "heartbeat", "routines workflow"}


@pytest.fixture
def check(project, routines, monkeypatch):
    monkeypatch.chdir(project.path)
    for name in ("GITHUB_REPOSITORY", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)

    def one(name, at=None):
        monkeypatch.setenv("DAWNPATROL_CLOCK_OFFSET", str((at - datetime.now(UTC)).total_seconds() if at else 0))
        return CHECKS[name](DoctorContext(Deadline(60), None, local=True, run_tests=False))

    return one


def test_an_editing_agent_that_strangers_can_start_is_pointed_out(routines, check):
    routines.write("tidy", "Do it.", agent="claude", tools=["Edit"], events=["issues"])
    assert (check("routines").status, "trust_strangers: true" in check("routines").remedy) == ("ok", True)


def test_each_trouble_of_a_routine_has_its_line(project, routines):
    routines.write("held", run="echo hi", approval="required")
    routines.write("lost", run="echo hi", deliver=["${NOT_SET}"], env=["HOOK"])
    project.write({".github/routines/bad.md": "---\nshedule: x\n---\n"})
    held = routines.run("held")
    routines.run("lost", expect=1)
    refs = project.git("for-each-ref")

    checks = doctor(project, expect=1)

    assert named(checks, "problem") == {"routines", "variables", "deliveries"}
    assert "bad.md" in checks["routines"]["detail"] and checks["routines"]["remedy"] == "Did you mean `schedule`?"
    assert checks["variables"]["detail"] == "Not set in this terminal: NOT_SET (lost)."
    assert "lost to webhook $NOT_SET" in checks["deliveries"]["detail"]
    assert held["run_id"] in checks["approvals"]["detail"]
    assert project.git("for-each-ref") == refs


@slow
def test_nobody_who_chose_cron_is_asked_for_a_workflow(hosted):
    clone = hosted.clone()
    init(clone, "--heartbeat", "cron")
    checks = doctor(clone, expect=1)
    assert named(checks, "ok") >= ABOUT_ACTIONS
    assert checks["ticks"]["status"] == "problem" and "install-crontab.sh enable" in checks["ticks"]["remedy"]

    # As a colleague's clone is, with only the committed files.
    shutil.rmtree(clone.path / ".git/dawnpatrol/heartbeat")
    assert not (ABOUT_ACTIONS | {"ticks"}) & named(doctor(clone, expect=1), "problem")


@slow
def test_a_heartbeat_here_is_judged_by_its_own_variables_and_ticks(project, routines, check):
    routines.write("digest", run="echo hi", deliver=["${HOOK}"])
    init(project, "--heartbeat", "cron", "--cron", "0 0 29 2 *")
    clone = Clone.of(Repository.find(project.path, Deadline(60)))
    assert check("variables").detail == f"Not set in {clone.env_file}: HOOK (digest)."
    project.write({str(clone.env_file): "HOOK=http://127.0.0.1:9/\n"})
    clone.env_file.chmod(0o644)
    assert "chmod 600" in check("variables").remedy
    clone.env_file.chmod(0o600)
    assert check("variables").status == "ok"

    project.shell(f"sh {clone.launcher} tick")
    assert [check("ticks", datetime.now(UTC) + timedelta(minutes=m)).status for m in (5, 20)] == ["ok", "problem"]
    project.write({".github/routines/digest.md": "bad"})
    project.shell(f"sh {clone.launcher} tick")
    assert "exited with 2" in check("ticks").detail


@slow
def test_an_overdue_fire_means_a_dead_heartbeat_unless_it_waits_its_turn(routines, check):
    routines.write("draft", run="echo hi", schedule="0 7 * * 1-5", approval="required")
    routines.write("send", run="cat", schedule="0 7 * * 1-5", after="draft")
    assert check("schedules", SEVEN).status == "unknown"
    routines.do("tick", at=SEVEN)

    assert check("schedules", SEVEN + timedelta(days=2)).status == "ok"
    monday = check("schedules", SEVEN + timedelta(days=3, hours=1))
    assert monday.detail == "The heartbeat seems dead: draft was due Mon 2027-01-11 07:00 UTC."
    routines.do("approve", "draft", at=SEVEN + timedelta(hours=1))
    assert "send was due Fri" in check("schedules", SEVEN + timedelta(days=2)).detail


@slow
def test_a_routines_workflow_that_is_missing_or_out_of_date(project, routines, check):
    init(project, "--source", SOURCE)
    routines.write("digest", run="echo hi", schedule="0 7 * * *", env=["ONLY_ON_ACTIONS"])
    assert check("routines workflow").detail == "Triage has a workflow, but none runs digest."
    init(project)
    assert (check("routines workflow").status, check("variables").status) == ("ok", "unknown")
    routines.write("digest", schedule="0 8 * * *")
    routines.write("other", run="true")
    assert check("routines workflow").detail.endswith("is out of date for digest, other.")


def test_a_stage_that_waits_for_another_is_no_sign_of_a_dead_heartbeat(routines, check):
    often = {"schedule": "*/5 * * * *", "run": "echo $DAWNPATROL_RUN_ID"}
    routines.write("a", **often)
    routines.write("b", after="a", approval="required", **often)
    routines.write("c", after="b", **often)
    routines.write("off", enabled=False, **often)
    hour_on = SEVEN + timedelta(hours=1)
    for moment in (SEVEN, hour_on):
        assert [run["routine"] for run in routines.do("tick", at=moment)["runs"]] == ["a", "b"]
    routines.do("approve", "b", at=hour_on)

    assert check("schedules", hour_on + timedelta(minutes=1)).detail == "None is overdue: a, b, c."
    assert "c was due" in check("schedules", hour_on + timedelta(hours=1)).detail
