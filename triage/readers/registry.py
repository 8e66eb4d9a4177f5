"""Every reader, in order of precedence."""

from triage.readers.logs.pytest import read_pytest
from triage.readers.protocols import LogReader, ReportReader
from triage.readers.reports.junit import read_junit

# The first that recognises a file reads it.
REPORT_READERS: tuple[ReportReader, ...] = (read_junit,)

# All of them read each step. Test runners go first, since their output quotes other tools' errors.
LOG_READERS: tuple[LogReader, ...] = (read_pytest,)
