"""Failures as real pytest reports them."""

import os
import subprocess
import sys

from defusedxml.ElementTree import parse

from state.models.reading import Failure


def run_pytest(folder, modules):
    """`modules` maps a name to its source and its tests. Returns the failures by the tests' bare names."""
    (folder / "tests").mkdir()
    for name, (source, tests) in modules.items():
        (folder / f"app_{name}.py").write_text(source, encoding="utf-8")
        (folder / f"tests/test_{name}.py").write_text(f"import pytest\nfrom app_{name} import *\n{tests}", "utf-8")
    environment = {"PATH": os.environ["PATH"], "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "--junitxml=report.xml"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stdout + done.stderr
    return {
        case.get("name"): Failure(
            test=f"{case.get('classname').replace('.', '/')}.py::{case.get('name')}",
            message=failure.get("message").partition("\n")[0],
            detail=failure.text,
        )
        for case in parse(folder / "report.xml").iter("testcase")
        for failure in case.iter("failure")
    }
