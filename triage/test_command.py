"""Detect a project's test command, and the command that installs what it needs, from the project's files."""

import json
import os
import shlex
import shutil
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateways.errors import UsageError
from gateways.files import read_text

PYTEST_COMMAND = "python -m pytest -q"
_MAX_BYTES = 4 << 20
_PYTEST_FILES = ("test_*.py", "*_test.py", "test*/**/test_*.py", "test*/**/*_test.py", "*/tests/test_*.py")
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = (
    "requirements.txt",
    *(shape.format(name) for name in _TEST_GROUPS for shape in ("requirements-{}.txt", "requirements_{}.txt")),
    *(shape.format(name) for name in _TEST_GROUPS for shape in ("{}-requirements.txt", "requirements/{}.txt")),
    "test/requirements.txt",
    "tests/requirements.txt",
)
_NODE_RUNNERS = ("jest", "vitest", "mocha", "ava", "jasmine", "karma", "node:test")
_NODE_INSTALLS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    ".yarnrc.yml": "npx --yes corepack yarn install --immutable",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
}


@dataclass(frozen=True)
class DetectedSuite:
    """A test command and its set-up command. Neither holds a path of this machine, so both work on a fresh runner."""

    test: str
    setup: str | None
    runners: tuple[str, ...] = ()
    """The values of `Failure.runner` that `test` can show."""


def detect_suite(root: Path, failed_runner: str | None = None) -> DetectedSuite | None:
    """Find the project's main test suite, or the suite of `failed_runner` if the project has one."""
    # Go and Rust come first: their repositories often hold a few Python or JavaScript tests as well.
    # With maturin, though, the Rust code is an extension of a Python package.
    rust_and_python = (_python, _rust) if "maturin" in _text(root / "pyproject.toml") else (_rust, _python)
    suites = [suite for detect in (_go, *rust_and_python, _node, _jvm, _ruby, _make) if (suite := detect(root))]
    return next((suite for suite in suites if failed_runner in suite.runners), suites[0] if suites else None)


def local_test_command(root: Path) -> str | None:
    """Find the command that a triage may run when `test` is not configured: pytest, with the project's own Python.

    It runs unconfined in the user's checkout. Other suites download, build or run arbitrary scripts there, so they
    wait until the config names them.
    """
    return f"{shlex.quote(_own_python(root))} -m pytest -q" if _uses_pytest(root) else None


def _own_python(root: Path) -> str:
    """Find a Python with pytest: in the project's virtual environment, else on PATH, else ours."""
    for name in (".venv", "venv"):
        if (root / name / "bin" / "pytest").exists():
            return f"{name}/bin/python"
    on_path = shutil.which("pytest")
    python = Path(on_path).with_name("python") if on_path else None
    # A version manager's `python` shim need not lead to the Python that has pytest.
    return str(python) if python and os.access(python, os.X_OK) and python.parent.name != "shims" else sys.executable


def _uses_pytest(root: Path) -> bool:
    return (
        any((root / name).is_file() for name in ("pytest.ini", "conftest.py"))
        or any("pytest" in _text(root / name) for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
        or any(any(root.glob(pattern)) for pattern in _PYTEST_FILES)
    )


def _go(root: Path) -> DetectedSuite | None:
    return DetectedSuite("go test ./...", "go mod download", ("go", "ginkgo")) if (root / "go.mod").is_file() else None


def _rust(root: Path) -> DetectedSuite | None:
    return DetectedSuite("cargo test", "cargo fetch", ("cargo",)) if (root / "Cargo.toml").is_file() else None


def _python(root: Path) -> DetectedSuite | None:
    return DetectedSuite(PYTEST_COMMAND, _python_setup(root), ("pytest", "unittest")) if _uses_pytest(root) else None


def _python_setup(root: Path) -> str | None:
    if (root / "uv.lock").is_file():
        extras = _table(_parsed(root / "pyproject.toml", tomllib.loads), "project", "optional-dependencies")
        wanted = "".join(f" --extra {name}" for name in _TEST_GROUPS if name in extras)
        return f"pip install uv && uv sync --frozen --inexact{wanted}"
    if (root / "poetry.lock").is_file():
        return "pip install poetry && poetry install"
    # One call each, since pip refuses to mix a hashed file with anything unhashed.
    steps = [f"pip install -r {name}" for name in _REQUIREMENTS if (root / name).is_file()]
    project = _parsed(root / "pyproject.toml", tomllib.loads)
    if "project" in project or "build-system" in project or (root / "setup.py").is_file():
        extra = next((name for name in _TEST_GROUPS if name in _table(project, "project", "optional-dependencies")), "")
        steps.append(f"pip install -e '.[{extra}]'" if extra else "pip install -e .")
    if group := next((name for name in _TEST_GROUPS if name in _table(project, "dependency-groups")), None):
        steps.append(f"pip install 'pip>=25.1' && pip install --group {group}")
    return " && ".join(steps) or None


def _node(root: Path) -> DetectedSuite | None:
    script = _table(_parsed(root / "package.json", json.loads), "scripts").get("test")
    if not isinstance(script, str) or "no test specified" in script:
        return None
    setup = next((command for name, command in _NODE_INSTALLS.items() if (root / name).is_file()), None)
    return DetectedSuite("npm test", setup or "npm install --no-package-lock", _NODE_RUNNERS)


def _jvm(root: Path) -> DetectedSuite | None:
    # Tests have no network, and only a first run fetches all that these tools need.
    if (root / "pom.xml").is_file():
        maven = "./mvnw" if (root / "mvnw").is_file() else "mvn"
        return DetectedSuite(f"{maven} -B -o test", f"{maven} -B test -Dmaven.test.failure.ignore", ("maven",))
    if any(root.glob("*.gradle")) or any(root.glob("*.gradle.kts")):
        gradle = "./gradlew" if (root / "gradlew").is_file() else "gradle"
        return DetectedSuite(f"{gradle} --offline test", f"{gradle} test || {gradle} testClasses", ("gradle",))
    return None


def _ruby(root: Path) -> DetectedSuite | None:
    if not (root / "Gemfile").is_file():
        return None
    setup = 'bundle config set --global path "$HOME/gems" && bundle install'
    if (root / "spec").is_dir():
        return DetectedSuite("bundle exec rspec", setup, ("rspec",))
    return DetectedSuite("bundle exec rake test", setup, ("minitest",)) if (root / "Rakefile").is_file() else None


def _make(root: Path) -> DetectedSuite | None:
    lines = _text(root / "Makefile").splitlines()
    targets = {word for line in lines if ":" in line and line[0] != "\t" for word in line.partition(":")[0].split()}
    return next((DetectedSuite(f"make {name}", None) for name in ("test", "check") if name in targets), None)


def _text(path: Path) -> str:
    with suppress(UsageError):
        return read_text(path, "file", _MAX_BYTES)
    return ""


def _parsed(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    """Parse a file. One that is missing or malformed counts as empty."""
    with suppress(ValueError, RecursionError):
        return _table(parse(_text(path)))
    return {}


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
