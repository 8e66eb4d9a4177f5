"""Readers of test runners' output."""

from triage.readers.logs.runners.pytest import read_pytest
from triage.readers.protocols import LogReader

RUNNER_READERS: tuple[LogReader, ...] = (read_pytest,)
