"""The test command that `init` writes, that a lane runs, and that a triage without GitHub runs."""

import shlex
import sys

import pytest

from triage.test_command import detect_suite, local_test_command

PYTEST = "python -m pytest -q"
A_TEST = {"tests/test_a.py": ""}
NODE = {"package.json": '{"scripts": {"test": "vitest run"}}'}
EXTRAS = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = []\n'
BUNDLE = 'bundle config set --global path "$HOME/gems" && bundle install'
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
        A_TEST | {"requirements.txt": "", "requirements/test.txt": "", "tests/requirements.txt": ""},
        PYTEST,
        "pip install -r requirements.txt && pip install -r requirements/test.txt"
        " && pip install -r tests/requirements.txt",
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
    "gradle": ({"build.gradle.kts": ""}, "gradle --offline test", "gradle test || gradle testClasses"),
    "rspec": ({"Gemfile": "", "spec/a_spec.rb": "", "Rakefile": ""}, "bundle exec rspec", BUNDLE),
    "rake": ({"Gemfile": "", "Rakefile": ""}, "bundle exec rake test", BUNDLE),
    "gems for a docs site": ({"Gemfile": ""}, None, None),
    "pytest named in UTF-16": ({"tox.ini": "[pytest]\r\n".encode("utf-16")}, PYTEST, None),
    "a script that is no text": ({"package.json": '{"scripts": {"test": []}}'}, None, None),
    "make": ({"Makefile": "all:\n\techo test: no\nlint check: all\n"}, "make check", None),
}


@pytest.mark.parametrize(("files", "test", "setup"), CASES.values(), ids=CASES)
def test_commands(folder, files, test, setup):
    folder.write(files)
    suite = detect_suite(folder.path)
    assert ((suite.test, suite.setup) if suite else (None, None)) == (test, setup)


@pytest.mark.parametrize(
    ("runner", "test"),
    [
        (None, "go test ./..."),
        ("pytest", PYTEST),
        ("unittest", PYTEST),
        ("mocha", "npm test"),
        ("cargo", "cargo test"),
        ("maven", "mvn -B -o test"),
        ("rspec", "go test ./..."),
    ],
)
def test_the_runner_that_failed_chooses_among_the_suites_that_exist(folder, runner, test):
    folder.write(A_TEST | NODE | {"go.mod": "", "Cargo.toml": "", "pom.xml": ""})
    assert detect_suite(folder.path, runner).test == test


def test_a_rust_extension_keeps_cargo_for_its_own_failures(folder):
    folder.write(CASES["rust extension"][0])
    assert detect_suite(folder.path, "cargo").test == "cargo test"


def test_a_local_triage_runs_only_pytest_unasked(folder):
    folder.write(NODE | {"go.mod": "", "Cargo.toml": "", "Makefile": "test:\n"})
    assert local_test_command(folder.path) is None
    folder.write(A_TEST)
    assert local_test_command(folder.path).endswith(" -m pytest -q")


@pytest.mark.parametrize(
    ("folders", "python"),
    [
        ([".venv/bin", "venv/bin", "my tools"], ".venv/bin/python"),
        (["venv/bin", "my tools"], "venv/bin/python"),
        (["my tools"], "{root}/my tools/python"),
        (["shims"], sys.executable),
        ([], sys.executable),
    ],
    ids=[".venv", "venv", "PATH", "a shim", "ours"],
)
def test_a_local_triage_takes_the_nearest_python_with_pytest(folder, monkeypatch, folders, python):
    programs = {f"{name}/{program}": "" for name in folders for program in ("python", "pytest")}
    folder.write(A_TEST | programs)
    for name in programs:
        (folder.path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder.path}/my tools:{folder.path}/shims")

    assert shlex.split(local_test_command(folder.path)) == [python.format(root=folder.path), "-m", "pytest", "-q"]
