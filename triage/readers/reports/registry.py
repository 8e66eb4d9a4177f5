"""The report formats. The first that recognises a file reads it."""

from triage.readers.protocols import ReportReader
from triage.readers.reports.junit import read_junit

REPORT_READERS: tuple[ReportReader, ...] = (read_junit,)
