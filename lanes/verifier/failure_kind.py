"""Tell what kind of check fails, which decides what a patch may fairly do about it."""

import re

from lanes.verifier.reproduction import Reproduction
from state.models.receipt import VerifyTarget

_LINTER = re.compile(
    r"(?i)lint|fmt|format|prettier|\bblack\b|isort|ruff|flake8|pre-commit|biome|spotless|rubocop|clippy|codestyle"
)
_LINTER_AS_TEST = re.compile(r"(?i)lint|flake8|ruff|rubocop|codestyle|pep8|coverage|\b[A-Z]{1,3}\d{3}\b")
_TYPE_CHECKER = re.compile(r"(?i)mypy|pyright|type.?check|\bTS\d{4}\b|\berror: .*\[[a-z-]+\]$", re.M)


def is_lint_failure(target: VerifyTarget, before: Reproduction | None) -> bool:
    """Tell whether a formatter or a linter fails, and no test."""
    if before is None or before.run is None or target.tests or before.red:
        return False
    classes = {before.run.reading.failure_class, *(failure.failure_class for failure in target.ci_failures)}
    return "lint" in classes or _LINTER.search(target.command or "") is not None


def is_behaviour_test(target: VerifyTarget, before: Reproduction | None) -> bool:
    """Tell whether named tests fail that no suppressing comment could turn green, as it could one that runs mypy."""
    if before is None or before.run is None or not (target.tests and before.red):
        return False
    errors = (failure.message for failure in before.run.reading.failures if failure.test in before.red)
    return not any(_LINTER_AS_TEST.search(text) or _TYPE_CHECKER.search(text) for text in (*before.red, *errors))
