"""Name the failing tests and their error in few words."""

from collections import Counter

from state.markup import code
from state.models.finding import Problem
from triage.findings.fingerprint import without_parameters


def failing_names(problem: Problem) -> list[str]:
    """Return Markdown for each failing test. The cases of one test are counted, and not listed."""
    cases = Counter(map(without_parameters, problem.tests))
    return [code(name, 150) + (f" ({number} cases)" if number > 1 else "") for name, number in cases.items()]


def error_label(problem: Problem) -> str:
    """Say what to call the one error that is shown."""
    return "first error" if len({failure.message for failure in problem.failures}) > 1 else "error"
