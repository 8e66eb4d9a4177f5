"""A lane, or a person, repeats the job that failed."""

import json
import sys

import pytest

from tests.support.fake_github import Job
from tests.support.project import Project
from tests.support.receiver import Receiver
from tests.support.replay import WORKFLOW, needs_sandbox, report, reported, workflow

pytestmark = needs_sandbox

CHECK = "! grep -n TODO notes.txt | sed 's/^\\([0-9]*\\):.*/notes.txt:\\1:1: error: unfinished note/' | grep ."
LOG = "notes.txt:1:1: error: unfinished note\n##[error]Process completed with exit code 1.\n"
LINT = {"name": "Lint", "run": CHECK}
FIX = {"files": {"notes.txt": "done\n"}}
CHECKS_ITS_FIX = {"shell": '! "$DAWNPATROL_CHECK" && echo done > notes.txt && { "$DAWNPATROL_CHECK" || rm notes.txt; }'}


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


def red(hosted, name="test", log=LOG):
    hosted.hub.add_run("CI", {name: Job("failure", log, step="Lint")})


def test_a_lane_replays_the_red_cell_sets_up_once_and_never_runs_a_later_step(hosted, agent):
    with Receiver() as receiver:
        steps = (report(receiver, "install-${{ matrix.n }}"), LINT, report(receiver, "later"))
        hosted.push(
            workflow(*steps, strategy={"matrix": {"n": [1, 2]}}) | agent.will(CHECKS_ITS_FIX) | {"notes.txt": "ok\n"}
        )
        hosted.hub.add_run("CI", {"test (2)": Job(step="Lint")})
        hosted.push({"other.txt": "1"})
        culprit = hosted.push({"notes.txt": "TODO\n"})
        hosted.push({"other.txt": "2"})
        red(hosted, "test (2)")

        finding = hosted.morning().only
        assert (finding["lane"]["verdict"], reported(receiver)) == ("proven", ["install-2"])
        body = hosted.pull.body
        assert (f"broken by commit [{culprit[:7]}]" in body.replace("`", ""), "ci.yml: test (2)" in body) == (
            True,
            True,
        )

        assert f"dawnpatrol replay {finding['id']} --base HEAD" in body
        again = hosted.clone().run("replay", finding["id"], expect=1)
        assert "notes.txt:1:1: error" in again.stdout
        assert again.stdout.endswith("the step `Lint` failed with exit code 1.\n")

        hosted.maintainer.git("fetch", "origin", hosted.pull.head)
        hosted.maintainer.git("switch", "--detach", "FETCH_HEAD")
        repeat = next(line for line in body.splitlines() if "dawnpatrol verify" in line)
        assert hosted.maintainer.shell(f"{repeat} --json").json["verdict"] == "proven"
        assert "later" not in reported(receiver)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"runs-on": "windows-latest"}, "CI ran on Windows, and this lane is Linux."),
        ({"services": {"db": {"image": "postgres"}}}, "the service db"),
        ({"environment": "production"}, "which a replay never does"),
        ({"python": "3.1"}, "The job needs Python 3.1"),
    ],
)
def test_what_cannot_be_had_is_named_and_nothing_is_run_or_spent(hosted, agent, job, words):
    with Receiver() as receiver:
        job = dict(job)
        python = (
            [{"uses": "actions/setup-python@v5", "with": {"python-version": job.pop("python")}}]
            if "python" in job
            else []
        )
        hosted.push(workflow(report(receiver, "ran"), *python, LINT, **job) | agent.will(FIX) | {"notes.txt": "TODO\n"})
        red(hosted)
        hosted.morning()
        assert (reported(receiver), agent.calls) == ([], [])
    assert words in hosted.inbox.body


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "ran", "verdict"),
    [
        ("checks: {test: sh check.sh}", False, "proven"),
        ("checks: {test: 'true'}", True, "proven"),
        ("replay: false\ntest: sh check.sh", False, "proven"),
        ("test: grep -q TODO notes.txt", True, None),
    ],
    ids=["checks come first", "then the job", "turned off", "test still guards"],
)
def test_the_first_check_that_shows_the_failure_is_used(hosted, agent, config, ran, verdict):
    with Receiver() as receiver:
        files = {"notes.txt": "TODO\n", "check.sh": CHECK}
        hosted.push(workflow(report(receiver, "ran"), LINT) | agent.will(FIX, config=config) | files)
        red(hosted)
        assert hosted.morning().only["lane"]["verdict"] == verdict
        assert (bool(reported(receiver)), bool(agent.calls)) == (ran, True)


def test_a_job_sees_its_own_empty_python_and_nothing_of_ours(project):
    version = "{}.{}".format(*sys.version_info)
    script = "python -V; python -m pip list --format freeze | cut -d= -f1; env"
    project.commit(workflow({"uses": "actions/setup-python@v5", "with": {"python-version": version}}, script))
    secrets = {"GITHUB_TOKEN": "ghs_not-for-the-job", "MY_PASSWORD": "not-for-the-job-either"}
    tools = {"PYTHONPATH": str(project.path)}
    output = project.run("replay", "--workflow=ci.yml", "--job=test", "--json", env=secrets | tools).json["output"]
    assert output.startswith(f"Python {version}.")
    assert {line for line in output.splitlines()[1:] if "=" not in line} <= {"pip", "setuptools"}
    assert [name for name in (*secrets, "PYTHONPATH") if name in output] == []


def test_a_steps_variables_do_not_reach_the_sandboxs_own_program(project):
    project.commit(workflow("echo LD_DEBUG=files >> $GITHUB_ENV", "ls"))
    output = project.run("replay", "--workflow=ci.yml", "--job=test", "--json").json["output"]
    assert ("needed by ls" in output, "bwrap" in output) == (True, False)


def test_submodules_are_there_if_the_job_checks_them_out(project, tmp_path, env):
    data = Project.create(tmp_path / "work" / "data", env, {"value.txt": "42\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", data.path, "vendor/data")
    checkout = {"uses": "actions/checkout@v4", "with": {"submodules": "true"}}
    project.commit(workflow(checkout, "git status --short; cat vendor/data/value.txt"))
    project.git("clone", "--quiet", ".", tmp_path / "clone")
    for clone in (project, project.at(tmp_path / "clone")):
        assert clone.run("replay", "--job=test", "--json").json["output"] == "42\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Name one thing"),
        (("--workflow=ci.yml",), "Add --job"),
        (("--workflow=other.yml", "--job=test"), "It has: ci.yml."),
        (("--workflow=ci.yml", "--job=tests"), "It has: test."),
        (("--workflow=ci.yml", "--job=test", "--step=Build"), "Lint."),
        (("f123", "--local"), "There is no finding"),
    ],
)
def test_a_wrong_name_is_answered_with_the_right_ones(project, arguments, words):
    project.commit(workflow(LINT))
    assert words in project.run("replay", *arguments, expect=2).stderr


def test_a_job_may_check_out_into_a_folder_of_its_workspace(project):
    checkout = {"uses": "actions/checkout@v4", "with": {"path": "${{ env.SOURCE }}"}}
    steps = [checkout, {"run": "echo beside > kept"}, {"run": "cat kept $SOURCE/README.md"}]
    job = {"runs-on": "ubuntu-latest", "env": {"SOURCE": "${{ github.workspace }}/src/widgets"}, "steps": steps}
    project.commit({WORKFLOW: json.dumps({"on": "push", "jobs": {"test": job}})})
    assert project.run("replay", "--workflow=ci.yml", "--job=test", "--json").json["output"] == "beside\nWidgets\n"


def test_a_job_finds_its_branch_and_what_it_left_beside_the_checkout(project):
    first = "git fetch -q --unshallow; git fetch -q origin main; echo beside > ../kept; echo '\N{ROCKET}' > /tmp/.kept"
    project.commit(workflow(first, "git diff origin/main...; git branch --show-current; cat ../kept /tmp/.kept"))
    output = project.run("replay", "--workflow=ci.yml", "--job=test", "--json").json["output"]
    assert output == "main\nbeside\n\N{ROCKET}\n"


def test_a_command_that_turns_out_to_publish_is_not_run(project, receiver):
    choose = {"id": "choose", "run": "echo task=deploy >> $GITHUB_OUTPUT"}
    project.commit(workflow(choose, report(receiver, "ran") + "; make ${{ steps.choose.outputs.task }}", "true"))
    refusal = project.run("replay", "--workflow=ci.yml", "--job=test", expect=1).stderr
    assert ("to deploy or publish (`make deploy`)" in refusal, reported(receiver)) == (True, [])


def test_a_step_that_fails_before_the_last_check_is_shown_whole(project):
    project.commit(workflow("seq 100; exit 3", "true"))
    replayed = project.run("replay", "--workflow=ci.yml", "--job=test", "--json", expect=1).json
    assert (replayed["code"], replayed["output"].split()) == (3, [str(number) for number in range(1, 101)])


def test_a_job_with_no_steps_is_refused(project):
    project.commit({WORKFLOW: "on: push\njobs: {test: {runs-on: ubuntu-latest}}"})
    assert "no step that runs a check" in project.run("replay", "--workflow=ci.yml", "--job=test", expect=1).stderr


def test_another_workflows_job_of_the_same_name_is_not_replayed(hosted, agent, receiver):
    other = json.loads(workflow(report(receiver, "ran"), LINT)[WORKFLOW]) | {"name": "Nightly"}
    ours = "name: CI\non: push\njobs: {renamed: {runs-on: ubuntu-latest, steps: [{run: make}]}}"
    files = {WORKFLOW: ours, ".github/workflows/nightly.yml": json.dumps(other), "notes.txt": "TODO\n"}
    hosted.push(files | agent.will(FIX))
    red(hosted)
    assert ("It was not run here" in hosted.morning().only["why"], reported(receiver)) == (True, [])
