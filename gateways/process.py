"""Start programs, and leave none of them running."""

import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gateways.clock import Deadline, out_of_time
from gateways.errors import DawnpatrolError

CANNOT_START = (126, 127)
"""A shell's exit codes for a program that is not executable or not there."""
_GRACE_SECONDS = 1.0


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="surrogateescape").rstrip("\n")

    @property
    def complaint(self) -> str:
        lines = (self.stderr or self.stdout).decode(errors="replace").splitlines()
        return " ".join(line.strip() for line in lines if line.strip() and not line.startswith("hint:"))[-600:]


def shell(command: str) -> list[str]:
    return ["/bin/sh", "-c", command]


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: Deadline,
    doing: str,
    stdin: bytes = b"",
    log: IO[bytes] | None = None,
) -> Finished:
    """Run to the end or to the deadline. With `log`, both output streams go there instead of into memory."""
    deadline.check(doing)
    # Files, not pipes: a child that outlives the program would hold a pipe open.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        try:
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=given, stdout=log or out, stderr=log or err, start_new_session=True
            )
        except OSError as error:
            raise DawnpatrolError(f"Cannot start {argv[0]}: {error.strerror}", "Install it, or fix PATH.") from error
        if not _wait_then_end_group(child, deadline.remaining):
            raise out_of_time(doing)
        out.seek(0)
        err.seek(0)
        return Finished(child.returncode, out.read(), err.read())


def _wait_then_end_group(child: subprocess.Popen[bytes], seconds: float) -> bool:
    # Popen.wait polls when it has a time-out, which would add milliseconds to every git call.
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    try:
        waiter.join(seconds)
        return child.returncode is not None
    finally:
        if child.returncode is None:
            # Asked first, git removes its lock files.
            _signal_group(child.pid, signal.SIGTERM)
            waiter.join(_GRACE_SECONDS)
        _signal_group(child.pid, signal.SIGKILL)


def _signal_group(leader: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, number)
