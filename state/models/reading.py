"""The result of reading one log or report."""

from typing import Literal

from state.models.base import Model

FailureClass = Literal["test", "build", "lint", "dependency", "infra", "none"]
EXCERPT_LINES = 30


class Failure(Model):
    """One failing test, or one error for which no test is at fault."""

    test: str | None = None
    message: str
    """One line: the error as the tool stated it, in full where a summary cut it short."""
    detail: str = ""
    """This failure's own traceback or diagnostic, without its neighbours'."""
    failure_class: FailureClass = "test"
    runner: str | None = None
    """The tool that reported it, such as `pytest`, where that is known."""


class Tally(Model):
    """The counts of a suite that ran to its end. One that stopped early has no tally."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0


class Reading(Model):
    outcome: Literal["failed", "passed", "unknown", "unreadable"]
    """`unknown` is text that shows neither result; `unreadable` is an empty, binary or damaged file."""
    failure_class: FailureClass = "none"
    excerpt: str = ""
    failures: tuple[Failure, ...] = ()
    """Never empty when the outcome is `failed`."""
    flaky: tuple[str, ...] = ()
    """Tests that failed and then passed within this run. They are not in `failures`."""
    passed: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """Skipped tests and expected failures: neither proves that a test passes."""
    names_every_test: bool = False
    """Whether a test that is in none of the lists above is missing from the suite."""
    tally: Tally | None = None
    notices: tuple[str, ...] = ()
    """What was damaged or cut, or why the file is unreadable."""
