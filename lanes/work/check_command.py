"""Choose the command that repeats a failure."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from state.config.project import Config, matches_any
from state.markup import defused
from state.models.finding import Problem
from triage.findings.fingerprint import without_matrix_cell, without_parameters
from triage.sources.local_tests import default_test_command

_MOST_NAMED_TESTS = 5
_SHOWN_BY_TESTS = ("test", "build", "dependency", "none")


def reproducing_command(problem: Problem, config: Config) -> str | None:
    """Return a command for people, with just the failing tests if their runner can select them."""
    from lanes.checkout.runners import RUNNERS  # slow to import, and a quiet run has no use for it

    command = _configured_command(problem, config)
    runner = RUNNERS.get(problem.failures[0].runner or "") if problem.failures else None
    if not runner:
        return command
    tests = map(without_parameters, problem.tests) if runner.name == "pytest" else problem.tests
    named = list(dict.fromkeys(tests))[:_MOST_NAMED_TESTS]
    selection = runner.select(command or "", named) or runner.select(runner.usual_command, named)
    return f"{selection.launcher} {defused(shlex.join(selection.arguments))}" if selection else command


def check_command(problem: Problem | None, config: Config, root: Path) -> str | None:
    """Return the whole check that would show this problem here, if one is known."""
    if command := _configured_command(problem, config):
        return command
    return _detected_command(problem, root) if not problem or problem.failure_class in _SHOWN_BY_TESTS else None


def _configured_command(problem: Problem | None, config: Config) -> str | None:
    if not problem:
        return config.test
    jobs = [name for sighting in problem.red or problem.sightings for name in (sighting.job, sighting.label)]
    names = [*jobs, *map(without_matrix_cell, jobs), problem.failure_class]
    check = next((command for key, command in config.checks.items() if matches_any((key,), *names)), None)
    return check or (config.test if problem.failure_class in _SHOWN_BY_TESTS else None)


def _detected_command(problem: Problem | None, root: Path) -> str | None:
    usual = [
        (("pytest",), "python -m pytest -q", default_test_command(root)),
        (("jest", "vitest", "mocha"), "npm test", _has_test_script(root / "package.json")),
        (("go",), "go test ./...", (root / "go.mod").is_file()),
        (("cargo",), "cargo test", (root / "Cargo.toml").is_file()),
    ]
    found = [(runners, command) for runners, command, is_here in usual if is_here]
    # In a project of several languages, the runner that failed decides.
    failed = problem.failures[0].runner if problem and problem.failures else None
    return next((command for runners, command in found if failed in runners), found[0][1] if found else None)


def _has_test_script(manifest: Path) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return "no test specified" not in json.loads(manifest.read_bytes())["scripts"]["test"]
    return False
