"""Choose the command that repeats a failure."""

import shlex
from pathlib import Path

from state.config.project import Config, matches_any
from state.markup import defused
from state.models.finding import Problem
from triage.findings.fingerprint import without_matrix_cell, without_parameters
from triage.test_command import detect_suite

_MOST_NAMED_TESTS = 5
_SHOWN_BY_TESTS = ("test", "build", "dependency", "none")


def reproducing_command(problem: Problem, config: Config) -> str | None:
    """Return a command for people, with just the failing tests if their runner can select them."""
    from lanes.checkout.runners import RUNNERS  # slow to import, and a quiet run has no use for it

    command = checks_entry(problem, config) or (config.test if problem.failure_class in _SHOWN_BY_TESTS else None)
    runner = RUNNERS.get(problem.failures[0].runner or "") if problem.failures else None
    if not runner:
        return command
    tests = map(without_parameters, problem.tests) if runner.name == "pytest" else problem.tests
    named = list(dict.fromkeys(tests))[:_MOST_NAMED_TESTS]
    selection = runner.select(command or "", named) or runner.select(runner.usual_command, named)
    return f"{selection.launcher} {defused(shlex.join(selection.arguments))}" if selection else command


def checks_entry(problem: Problem | None, config: Config) -> str | None:
    """Return the command under `checks` whose key names this problem's job or class."""
    if not problem:
        return None
    jobs = [name for job_result in problem.red or problem.job_results for name in (job_result.job, job_result.label)]
    names = [*jobs, *map(without_matrix_cell, jobs), problem.failure_class]
    return next((command for key, command in config.checks.items() if matches_any((key,), *names)), None)


def suite_command(problem: Problem | None, config: Config, root: Path) -> str | None:
    """Return the config's `test`, or else a guess that prefers the runner that failed."""
    if config.test:
        return config.test
    runner = problem.failures[0].runner if problem and problem.failures else None
    suite = detect_suite(root, runner)
    return suite.test if suite else None
