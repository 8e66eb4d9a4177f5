"""Guess a project's test and set-up commands from its files. They must work on a fresh runner."""

import json
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gateways.errors import UsageError
from gateways.files import read_text
from triage.sources.local_tests import default_test_command

_MAX_BYTES = 4 << 20
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_REQUIREMENTS = (
    "requirements.txt",
    *(shape.format(name) for name in _TEST_GROUPS for shape in ("requirements-{}.txt", "requirements_{}.txt")),
    *(shape.format(name) for name in _TEST_GROUPS for shape in ("{}-requirements.txt", "requirements/{}.txt")),
)
_NODE_INSTALLS = {
    "pnpm-lock.yaml": "npx --yes pnpm install --frozen-lockfile",
    ".yarnrc.yml": "npx --yes corepack yarn install --immutable",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
}


@dataclass(frozen=True)
class Commands:
    test: str | None = None
    setup: str | None = None


def detect_commands(root: Path) -> Commands:
    # Go and Rust come first: their repositories often hold a few Python or JavaScript tests as well.
    detectors = (_go, _rust, _python, _node, _jvm, _ruby, _make)
    return next(filter(None, (detect(root) for detect in detectors)), Commands())


def _go(root: Path) -> Commands | None:
    return Commands("go test ./...", "go mod download") if (root / "go.mod").is_file() else None


def _rust(root: Path) -> Commands | None:
    is_extension = "maturin" in _text(root / "pyproject.toml") and default_test_command(root)
    return Commands("cargo test", "cargo fetch") if (root / "Cargo.toml").is_file() and not is_extension else None


def _python(root: Path) -> Commands | None:
    if not default_test_command(root):
        return None
    return Commands("python -m pytest -q", _python_setup(root))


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


def _node(root: Path) -> Commands | None:
    script = _table(_parsed(root / "package.json", json.loads), "scripts").get("test")
    if not isinstance(script, str) or "no test specified" in script:
        return None
    setup = next((command for name, command in _NODE_INSTALLS.items() if (root / name).is_file()), None)
    return Commands("npm test", setup or "npm install --no-package-lock")


def _jvm(root: Path) -> Commands | None:
    # Tests have no network, and only a first run fetches all that these tools need.
    if (root / "pom.xml").is_file():
        maven = "./mvnw" if (root / "mvnw").is_file() else "mvn"
        return Commands(f"{maven} -B -o test", f"{maven} -B test -Dmaven.test.failure.ignore")
    if any(root.glob("*.gradle")) or any(root.glob("*.gradle.kts")):
        gradle = "./gradlew" if (root / "gradlew").is_file() else "gradle"
        return Commands(f"{gradle} --offline test", f"{gradle} test || {gradle} testClasses")
    return None


def _ruby(root: Path) -> Commands | None:
    if not (root / "Gemfile").is_file():
        return None
    test = "rspec" if (root / "spec").is_dir() else "rake test" if (root / "Rakefile").is_file() else None
    setup = 'bundle config set --global path "$HOME/gems" && bundle install'
    return Commands(f"bundle exec {test}", setup) if test else None


def _make(root: Path) -> Commands | None:
    lines = _text(root / "Makefile").splitlines()
    targets = {word for line in lines if ":" in line and line[0] != "\t" for word in line.partition(":")[0].split()}
    return next((Commands(f"make {name}") for name in ("test", "check") if name in targets), None)


def _text(path: Path) -> str:
    with suppress(UsageError):
        return read_text(path, "file", _MAX_BYTES)
    return ""


def _parsed(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    """A broken file tells us nothing, and is not ours to complain about."""
    with suppress(ValueError, RecursionError):
        return _table(parse(_text(path)))
    return {}


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
