"""Every reader, in order of precedence."""

from triage.readers.logs.runners import RUNNER_READERS
from triage.readers.logs.tools import TOOL_READERS
from triage.readers.protocols import LogReader
from triage.readers.reports.registry import REPORT_READERS

__all__ = ["LOG_READERS", "REPORT_READERS"]

# All of them read each step. Test runners go first, since their output quotes other tools' errors.
LOG_READERS: tuple[LogReader, ...] = (*RUNNER_READERS, *TOOL_READERS)
