"""The command that runs just the failing tests."""

import re
import shlex

from state.config import Config
from state.finding import Problem
from state.markup import defused
from triage.fingerprint import without_parameters

_MOST_NAMED_TESTS = 5


def reproducing_command(problem: Problem, config: Config) -> str | None:
    tests = [test for test in dict.fromkeys(map(without_parameters, problem.tests)) if not test.startswith("-")]
    if not tests or problem.failures[0].runner != "pytest":
        return config.test
    launcher = re.match(r"(?s).*\bpytest(?=\s|$)", config.test or "")
    return f"{launcher[0] if launcher else 'python -m pytest'} {defused(shlex.join(tests[:_MOST_NAMED_TESTS]))}"
