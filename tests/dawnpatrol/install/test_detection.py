"""The commands that `init` guesses."""

import pytest

from dawnpatrol.install.detection import detect_commands

PYTEST = "python -m pytest -q"
A_TEST = {"tests/test_a.py": ""}
NODE = {"package.json": '{"scripts": {"test": "vitest run"}}'}
EXTRAS = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = []\n'
CASES = {
    "nothing": ({"README.md": ""}, None, None),
    "bare pytest": (A_TEST, PYTEST, None),
    "extras": (A_TEST | {"pyproject.toml": EXTRAS}, PYTEST, "pip install -e '.[test]'"),
    "saved on Windows": (A_TEST | {"pyproject.toml": "\ufeff[project]\r\n"}, PYTEST, "pip install -e ."),
    "only settings": (A_TEST | {"pyproject.toml": "[tool.ruff]\n"}, PYTEST, None),
    "broken toml": (A_TEST | {"pyproject.toml": "[project"}, PYTEST, None),
    "groups": (
        A_TEST | {"pyproject.toml": "[dependency-groups]\ndev = []\n"},
        PYTEST,
        "pip install 'pip>=25.1' && pip install --group dev",
    ),
    "requirements": (
        A_TEST | {"requirements.txt": "", "requirements/test.txt": ""},
        PYTEST,
        "pip install -r requirements.txt && pip install -r requirements/test.txt",
    ),
    "uv": (
        A_TEST | {"uv.lock": "", "pyproject.toml": EXTRAS},
        PYTEST,
        "pip install uv && uv sync --frozen --inexact --extra test",
    ),
    "npm": (NODE | {"package-lock.json": "{}"}, "npm test", "npm ci"),
    "yarn": (NODE | {"yarn.lock": ""}, "npm test", "yarn install --frozen-lockfile"),
    "npm's placeholder": ({"package.json": '{"scripts": {"test": "echo no test specified && exit 1"}}'}, None, None),
    "odd package.json": ({"package.json": '{"scripts": []}'}, None, None),
    "go with a script's test": (A_TEST | {"go.mod": ""}, "go test ./...", "go mod download"),
    "rust": ({"Cargo.toml": ""}, "cargo test", "cargo fetch"),
    "rust extension": (
        A_TEST | {"Cargo.toml": "", "pyproject.toml": '[build-system]\nrequires = ["maturin"]\n'},
        PYTEST,
        "pip install -e .",
    ),
    "maven": ({"pom.xml": "", "mvnw": ""}, "./mvnw -B -o test", "./mvnw -B test -Dmaven.test.failure.ignore"),
    "make": ({"Makefile": "all:\n\techo test: no\nlint check: all\n"}, "make check", None),
}


@pytest.mark.parametrize(("files", "test", "setup"), CASES.values(), ids=CASES)
def test_commands(folder, files, test, setup):
    folder.write(files)
    found = detect_commands(folder.path)
    assert (found.test, found.setup) == (test, setup)
