"""Every reader, in order of precedence."""

from triage.readers.logs.runners import RUNNER_READERS
from triage.readers.protocols import LogReader
from triage.readers.reports.registry import read_report

__all__ = ["LOG_READERS", "read_report"]

# All of them read each step. What they leave unexplained goes to the rules in `logs.tools`.
LOG_READERS: tuple[LogReader, ...] = RUNNER_READERS
