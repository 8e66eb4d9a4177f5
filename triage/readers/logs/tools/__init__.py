"""Readers of everything that is not a test runner."""

from triage.readers.protocols import LogReader

TOOL_READERS: tuple[LogReader, ...] = ()
