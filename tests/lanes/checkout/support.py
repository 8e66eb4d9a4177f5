import os
import shutil
from pathlib import Path

import pytest

both_ways = pytest.mark.parametrize("confined", [False, True], ids=["unconfined", "confined"])


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH. See .ci/install-toolchains.")


def runners_folder(name):
    """One of the folders that .ci/install-toolchains leaves beside Jest's."""
    if not (tools := os.environ.get("DAWNPATROL_TEST_JS")):
        pytest.skip("DAWNPATROL_TEST_JS is not set. See .ci/install-toolchains.")
    return Path(tools).with_name(name)


def path_with(folder, program):
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    if not shutil.which(program, path=path):
        pytest.skip(f"{program} is not installed. See .ci/install-toolchains.")
    return path


TESTS = """\
import pytest
from calc import add

def test_adds():
    assert add(1, 2) == 3

@pytest.mark.parametrize("n", [0, 1.5, pytest.param(2, marks=pytest.mark.skip)])
def test_zero(n):
    assert add(n, 0) == n

class TestMore:
    def test_same(self):
        assert add(0, 0) == 0
"""
FILES = {"calc.py": "def add(a, b):\n    return a - b\n", "tests/test_calc.py": TESTS}
