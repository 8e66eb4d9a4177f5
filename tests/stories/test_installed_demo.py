"""Installed outside the checkout, the demo passes."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import CHECKOUT, Project

pytestmark = pytest.mark.skipif(
    not os.environ.get("DAWNPATROL_TEST_INSTALL"), reason="downloads packages; .ci/run sets DAWNPATROL_TEST_INSTALL"
)


def run(*argv, **options):
    done = subprocess.run([*map(str, argv)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_has_all_that_it_needs(tmp_path, folder, origin):
    source = Project.create(tmp_path / "source", folder.env, {})
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).splitlines():
        if (CHECKOUT / name).is_file():
            source.write({name: (CHECKOUT / name).read_bytes()})
    source.commit({})
    package = f"git+file://{source.path}"
    if origin == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=source.path)
        (package,) = tmp_path.glob("*.whl")

    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "tool")
    install = [sys.executable, "-m", "pip", "--python", tmp_path / "tool/bin/python", "install", "--no-compile"]
    run(*install, "--require-hashes", "--requirement", source.path / "requirements.txt")
    run(*install, "--no-deps", package)
    run(sys.executable, "-m", "pip", "--python", tmp_path / "tool/bin/python", "check")
    shutil.rmtree(source.path)

    # From git, pip builds the same wheel, so the demo itself need run only once.
    if origin == "wheel":
        demo = [tmp_path / "tool/bin/dawnpatrol", "demo", "--no-drift"]
        printed = run(*demo, cwd=folder.path, env=folder.env | {"PATH": os.defpath})
        assert "TRIAGE: 3 findings; opened 2 lanes; 1 left in inbox; passed=0 (never auto-merge)" in printed
        assert "EMPTY RUN: 0 findings" in printed
        assert "linktools" not in printed
    programs = {path.name for path in tmp_path.glob("tool/lib/*/site-packages/lanes/drift/programs/*")}
    assert programs >= {"npm_packages.cjs", "python_packages.py"}

    project = Project.create(tmp_path / "project", folder.env, {"README.md": ""})
    command = [tmp_path / "tool/bin/dawnpatrol", "init", "--yes", "--heartbeat", "cron", "--routine", "docs-check"]
    assert "docs-check.cases/two-answers.yml" in run(*command, cwd=project.path, env=project.env)
