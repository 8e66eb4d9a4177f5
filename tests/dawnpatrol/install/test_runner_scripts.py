"""The scripts that a job runs. Whatever would change this machine is a stand-in that keeps a log."""

import os
import shutil
import subprocess

import pytest

from lanes.agents.installs import PACKAGES
from tests.dawnpatrol.install.support import init, program, yaml_of
from tests.support.project import CHECKOUT

SCRIPTS = CHECKOUT / "dawnpatrol/install/runner"
APT = "apt-get install -qq --yes --no-install-recommends bubblewrap"
SYSCTL = "sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0"
UNLOAD = "apparmor_parser --remove /etc/apparmor.d/bwrap-userns-restrict"
NESTS_ONCE_UNLOADED = f"""case "$*" in *bwrap*) {shutil.which("grep")} -q apparmor_parser "$LOG";; esac"""


@pytest.mark.parametrize(
    ("bwrap", "machine", "changes", "warns"),
    [
        ("true", "github-hosted", [], False),
        (None, "github-hosted", [APT, "apt-get update -qq", APT, SYSCTL, UNLOAD], True),
        ('test -s "$LOG"', "github-hosted", [SYSCTL], False),
        (NESTS_ONCE_UNLOADED, "github-hosted", [SYSCTL, UNLOAD], False),
        (NESTS_ONCE_UNLOADED, "self-hosted", [], False),
        ("false", "self-hosted", [], True),
    ],
)
def test_the_sandbox_script_changes_only_what_it_must_and_never_fails(tmp_path, bwrap, machine, changes, warns):
    programs, log = tmp_path / "bin", tmp_path / "log"
    log.touch()
    program(programs, "id", "echo 1001")
    program(programs, "sudo", 'shift; echo "$*" >>"$LOG"; [ "$2" != install ]')
    if bwrap:
        program(programs, "bwrap", bwrap)

    env = {"PATH": str(programs), "LOG": str(log), "RUNNER_ENVIRONMENT": machine}
    done = subprocess.run(["/bin/sh", SCRIPTS / "sandbox.sh"], env=env, capture_output=True, text=True)

    assert (done.returncode, log.read_text().splitlines(), "::warning::" in done.stdout) == (0, changes, warns)


def test_a_runner_without_a_new_python_is_told_so(tmp_path):
    program(tmp_path / "bin", "python3", "exit 1")
    (tmp_path / "bin/dirname").symlink_to(shutil.which("dirname"))

    env = {"PATH": str(tmp_path / "bin"), "RUNNER_TEMP": str(tmp_path)}
    done = subprocess.run(["/bin/sh", SCRIPTS / "tool.sh"], env=env, capture_output=True, text=True)

    assert (done.returncode, "needs Python 3.11 or later" in done.stdout) == (1, True)


@pytest.mark.skipif(
    not os.environ.get("DAWNPATROL_TEST_INSTALL"), reason="downloads packages; .ci/run sets DAWNPATROL_TEST_INSTALL"
)
def test_the_real_install_steps_work_from_a_shallow_checkout(tmp_path, project, source):
    workspace = project.at(tmp_path / "workspace")
    project.git("clone", "--quiet", "--depth=1", source.path.as_uri(), workspace.path)
    assert init(workspace, "--source", ".", "--agent", "claude")["warnings"] == []
    (tmp_path / "temp").mkdir()
    runner = {"RUNNER_TEMP": tmp_path / "temp", "GITHUB_PATH": tmp_path / "path", "GITHUB_WORKSPACE": workspace.path}

    for step in yaml_of(workspace)["jobs"]["work"]["steps"][1:3]:
        subprocess.run(["bash", "-e", "-c", step["run"]], cwd=workspace.path, env=os.environ | runner, check=True)

    project.write({"click.py": "raise SystemExit('the project was imported')"})
    added = (tmp_path / "path").read_text().split()
    project.env |= {"PATH": os.pathsep.join([*added, project.env["PATH"]]), "PYTHONPATH": "."}
    assert project.shell("command -v dawnpatrol").stdout.startswith(str(tmp_path / "temp"))
    assert project.shell("dawnpatrol --version").stdout == project.run("--version", env={"PYTHONPATH": ""}).stdout
    assert project.shell("claude --version").stdout.startswith(PACKAGES["claude"].rpartition("@")[2])
    assert workspace.git("ls-files", "--others").split() == [
        ".github/dawnpatrol.yml",
        ".github/workflows/dawnpatrol.yml",
    ]
