"""Turn a CI log or a test report into a `Reading`, recognising the format by its content."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO

from state.models.reading import Failure, Reading
from triage.readers.conclusion import combine, unreadable
from triage.readers.preprocessing.document import Document

if TYPE_CHECKING:
    from state.config.project import LogPattern

__all__ = ["combine", "read"]


def read(
    stream: BinaryIO, *, known_red: bool = False, patterns: Sequence["LogPattern"] = (), green: BinaryIO | None = None
) -> Reading:
    """Read a seekable stream from its start. Bad content never raises.

    With `known_red` the caller knows that the job failed, so the outcome is `failed` whatever the text shows.
    In a log, `patterns` outrank the built-in readers, and lines that the `green` log has too are passed over.
    """
    document = Document(stream)
    reading = _read_document(document, known_red, patterns, Document(green) if green else None)
    if document.damage:
        reading = reading.but(notices=(document.damage, *reading.notices), tally=None, names_every_test=False)
        if reading.outcome != "failed":
            reading = unreadable(*reading.notices)
    return _as_failed(reading) if known_red and reading.outcome != "failed" else reading


def _read_document(
    document: Document, known_red: bool, patterns: Sequence["LogPattern"], green: Document | None
) -> Reading:
    # The readers compile hundreds of expressions, and a quiet run reads nothing.
    from triage.readers.logs.job import read_log
    from triage.readers.logs.runners import RUNNER_READERS
    from triage.readers.reports.registry import read_report
    from triage.readers.reports.xml_stream import root_tag

    if reason := document.why_not_text():
        return unreadable(reason)
    if reading := read_report(document):
        return reading
    if not known_red and document.head.lstrip().startswith("<?xml"):
        root = root_tag(document) or "?"
        return unreadable(f"XML with the root <{root}> is not a known test report. Give a JUnit report or the log.")
    return read_log(document, RUNNER_READERS, known_red=known_red, patterns=patterns, green=green)


def _as_failed(reading: Reading) -> Reading:
    if reading.outcome == "unreadable":
        message, excerpt = "The job failed and left no readable output", ""
    else:
        message = excerpt = "The job failed, but its report shows no failing test"
    failure = Failure(message=message, failure_class="build")
    return reading.but(outcome="failed", failure_class="build", failures=(failure,), excerpt=excerpt)
