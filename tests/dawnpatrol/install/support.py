"""Read what `init` wrote, and find the outside programs."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.project import CHECKOUT

CONFIG, WORKFLOW = ".github/dawnpatrol.yml", ".github/workflows/dawnpatrol.yml"
COMMIT = "0123456789abcdef0123456789abcdef01234567"
SOURCE = f"http://127.0.0.1:9/tools/dawnpatrol@{COMMIT}"
CI = {".github/workflows/ci.yml": "name: CI\non: [push, pull_request]\n"}
EVERY_OPTION = ("--agent", "claude", "--timezone", "Europe/Berlin", "--on-failure", "--on-comment", "--source", SOURCE)

_TOOLS = os.environ.get("DAWNPATROL_TEST_WORKFLOW_TOOLS")
needs_tools = pytest.mark.skipif(
    not _TOOLS,
    reason="needs act, actionlint and zizmor: set DAWNPATROL_TEST_WORKFLOW_TOOLS (.ci/install-workflow-tools)",
)


def tool(name):
    return str(Path(_TOOLS).absolute() / "bin" / name)


def lint(project, *more):
    workflows = sorted((project.path / ".github/workflows").glob("*.yml"))
    for argv in ([tool("actionlint")], [tool("zizmor"), "--offline", "--strict-collection", *more]):
        done = subprocess.run([*argv, *workflows], cwd=project.path, env=project.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def init(project, *args, **options):
    return project.run("init", "--yes", "--json", *args, **options).json


def text_of(project, name=WORKFLOW):
    return (project.path / name).read_text()


def yaml_of(project, name=WORKFLOW):
    """Scalars stay text, or `on` would be True."""
    return yaml.load(text_of(project, name), yaml.BaseLoader)


def installed_as(tmp_path, origin):
    """Variables under which the command finds this record of its installation."""
    info = tmp_path / "site" / "dawnpatrol-0.1.0.dist-info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Name: dawnpatrol\nVersion: 0.1.0\n")
    (info / "direct_url.json").write_text(json.dumps(origin))
    # The entry point puts PYTHONPATH itself last.
    (info.parent.parent / "sitecustomize.py").write_text(f"import sys; sys.path.insert(0, {str(info.parent)!r})")
    return {"PYTHONPATH": str(tmp_path)}


def copy_of_dawnpatrol():
    """The files that a runner needs, as they are in the checkout now."""
    packages = ("dawnpatrol", "routines", "lanes", "triage", "state", "gateways")
    paths = [path for name in packages for path in (CHECKOUT / name).rglob("*") if "__pycache__" not in path.parts]
    paths += [CHECKOUT / name for name in ("pyproject.toml", "requirements.txt", "action.yml")]
    return {str(path.relative_to(CHECKOUT)): path.read_bytes() for path in paths if path.is_file()}


def program(folder, name, script):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
