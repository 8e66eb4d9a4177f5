"""Failures that are not our bug: each names its cause and a remedy."""

INTERRUPTED = 130
"""The exit code after a signal."""


class DawnpatrolError(Exception):
    exit_code = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause if cause.endswith('?') else cause.rstrip('.') + '.'} {remedy}".strip())


class UsageError(DawnpatrolError):
    """The command line, the config or an input file is wrong."""

    exit_code = 2


class OutOfTimeError(DawnpatrolError):
    """The run's deadline has passed."""


class RefusedError(DawnpatrolError):
    """The never-merge guard stopped a write."""
