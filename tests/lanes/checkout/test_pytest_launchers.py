"""pytest selects and reports under the programs that give it an environment of their own."""

import pytest

from tests.lanes.checkout.support import FILES, path_with, runners_folder

pytestmark = pytest.mark.slow

ADDS = "tests/test_calc.py::test_adds"
# It gets pytest without the network, and has none of a lane's additions.
VENV = """{python} -m venv --without-pip {folder}
site=$(echo {folder}/lib/python*/site-packages)
cp -rs {site}/*pytest* {site}/py.py {site}/pluggy* {site}/iniconfig {site}/packaging {site}/pygments $site"""
TOX = """[tox]
skipsdist = true
[testenv]
passenv = OTHER
# With CI set, tox lists the packages, by default with the pip that this environment lacks.
list_dependencies_command = python -V
setenv =
    PYTHONPATH = {site}
    PYTEST_ADDOPTS = -x
commands = python -m pytest
"""
NOX = """import nox
@nox.session
def tests(session):
    session.run("python", "-m", "pytest", env={{"PYTHONPATH": "{site}:" + __import__("os").environ["PYTHONPATH"]}})
"""
HATCH = """[envs.default]
skip-install = true
path = ".hatch"
env-vars.PYTHONPATH = "{site}:{{env:PYTHONPATH}}"
scripts.test = "python -m pytest"
"""


@pytest.mark.parametrize(
    ("command", "name", "text"),
    [
        ("tox -e py", "tox.ini", TOX),
        ("nox -s tests", "noxfile.py", NOX),
        ("hatch run test", "hatch.toml", HATCH),
        ("export PYTEST_ADDOPTS=-x; python -m pytest test_other.py && python -m pytest tests", "unused", ""),
        ("PYTHONPATH=. own/bin/python -m pytest", "setup.sh", VENV),
    ],
    ids=["tox", "nox", "hatch", "twice", "own-pythonpath"],
)
def test_one_test_is_selected_and_reported(checkouts_for, monkeypatch, command, name, text):
    tools = runners_folder("python-runners")
    path = path_with(tools / "bin", "tox")
    text = text.format(site=next(tools.glob("lib/*/site-packages")), python=tools / "bin/python", folder="own")
    files = FILES | {name: text, "test_other.py": "def test_other(): pass\n"}
    monkeypatch.setenv("PATH", path)
    monkeypatch.setenv("VIRTUALENV_NO_SEED", "1")
    setup = "sh setup.sh" if name == "setup.sh" else None
    with checkouts_for(files, confined=True, setup=setup, test_env=["VIRTUALENV_NO_SEED"]).checkout("HEAD") as checkout:
        checkout.set_up()
        result = checkout.run_tests(command, [ADDS])
    assert (result.is_reported, result.outcomes) == (True, {ADDS: "failed"}), result.output
