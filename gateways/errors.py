"""Failures that are not our bug: each names its cause and a remedy."""

from gateways.message import as_message, edit_keeping_positions, quoting

INTERRUPTED = 130
"""The exit code after a signal."""


class DawnpatrolError(Exception):
    exit_code = 1

    def __init__(self, cause: str, remedy: str = "", *, quote: str | None = None) -> None:
        """Join the parts into `message`. Text from a log, a program or a server goes in `quote`."""
        cause = cause if quote is None else quoting(cause, quote)
        sentence = edit_keeping_positions(cause, lambda text: text if text.endswith("?") else f"{text.rstrip('.')}.")
        self.message = as_message(sentence) + f" {remedy}".rstrip()
        super().__init__(self.message)


class UsageError(DawnpatrolError):
    """The command line, the config or an input file is wrong."""

    exit_code = 2


class OutOfTimeError(DawnpatrolError):
    """The run's deadline has passed."""


class RefusedError(DawnpatrolError):
    """The never-merge guard stopped a write."""
