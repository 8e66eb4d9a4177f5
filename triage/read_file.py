"""Read one file of CI output. Apart from the sources, so that `explain` need not import the stored state."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from gateways.errors import DawnpatrolError, UsageError
from gateways.files import open_seekable
from state.config.project import LogPattern
from state.models.reading import Reading
from triage import readers
from triage.readers.archive import is_archive, read_artifact
from triage.readers.preprocessing.document import Document

if TYPE_CHECKING:
    from state.models.cause import Change


def read_file(path: Path, patterns: Sequence[LogPattern]) -> Reading:
    """Read a log, a report, or an archive of reports as downloaded from a run."""
    with open_seekable(path, "log or report") as file:
        return _read(file, patterns)


def read_against(path: Path, green_path: Path, patterns: Sequence[LogPattern]) -> tuple[Reading, list["Change"]]:
    """Read a red log, and list what changed since a green one. The reading's notices say what could not be compared."""
    from triage.readers.comparison import versions_in  # Only a comparison pays for these.
    from triage.readers.versions.compare import changes_between

    if str(path) == str(green_path) == "-":
        raise UsageError("Only one of the two logs can come from standard input", "Save the other to a file.")
    with open_seekable(path, "log or report") as red, open_seekable(green_path, "green log") as green:
        if reason := Document(green).why_not_text():
            raise DawnpatrolError(f"Cannot read the green log {green_path}: {reason}")
        reading, before, after = _read(red, patterns, green), versions_in(green), versions_in(red)
    changes, notices = changes_between(before, after), []
    for colour, versions in (("green", before), ("red", after)):
        if versions.is_empty and not changes:
            notices.append(f"Which versions changed is not known: the {colour} log names no versions.")
        elif versions.is_sampled:
            notices.append(f"Only part of the {colour} log was searched for versions, so changes may be missing.")
    return reading.but(notices=(*reading.notices, *notices)), changes


def _read(file: BinaryIO, patterns: Sequence[LogPattern], green: BinaryIO | None = None) -> Reading:
    if not is_archive(file):
        return readers.read(file, patterns=patterns, green=green)
    reports = [reading for _, reading in read_artifact(file)]
    nothing = Reading(outcome="unreadable", notices=("The archive holds no test report. Unpack it and give the log.",))
    return readers.combine(reports) if reports else nothing
