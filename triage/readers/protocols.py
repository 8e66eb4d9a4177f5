"""The interfaces of readers. Each reader is one function in one file, listed in `registry`.

Readers only report what they found. `conclusion` decides the outcome, the class and the excerpt for all of them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from state.models.reading import Failure, Reading, Tally
from triage.readers.preprocessing.document import Document

ReportReader = Callable[[Document], Reading | None]
"""Reads a report with `reports.cases.reading_of`, or gives None if `document.head` shows another format."""


@dataclass(frozen=True)
class UnfinishedTest:
    name: str
    runner: str


@dataclass(frozen=True)
class ToolRun:
    """One stretch of a log that a reader understood: a test session, a compiler error, an outage."""

    span: range
    """The lines that it explains. A failure that a later reader finds starting in here is taken as quoted output."""
    failures: Sequence[Failure] = ()
    is_secondary: bool = False
    """Its failures count only if the step shows no other, as with a wrapper's "tests failed"."""
    green: bool = False
    """The tool itself said that all went well."""
    is_suite: bool = False
    """It ran tests, so without its tally the log has none."""
    tally: Tally | None = None
    passed: Sequence[str] = ()
    skipped: Sequence[str] = ()
    flaky: Sequence[str] = ()
    unfinished: UnfinishedTest | None = None
    """A test that starts here and has no result. It is at fault only if the step was stopped."""


LogReader = Callable[[Sequence[str]], Iterable[ToolRun]]
"""Reads one step's cleaned output, in linear time. Most steps are another tool's: it yields nothing for those."""
