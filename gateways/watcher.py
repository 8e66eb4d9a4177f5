"""Keep a command running, and collect the lines that it prints."""

import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from gateways import process
from gateways.files import decode

MOST_LINES, LONGEST_LINE = 200, 1000
_ERROR_LINES = 3
_SECONDS_TO_DRAIN = 5


class Watcher:
    """A running command. Its output is read all the time, so it never blocks. Only the newest lines are kept."""

    def __init__(self, command: str, cwd: Path, env: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        self._tree = process.start(process.shell(command), cwd, env, subprocess.DEVNULL, pipe, pipe)
        self._lines: deque[str] = deque(maxlen=MOST_LINES)
        self._errors: deque[str] = deque(maxlen=_ERROR_LINES)
        self._printed = self._handled = 0
        self._lock, self._is_ended = threading.Lock(), False
        self._readers = [threading.Thread(target=read, daemon=True) for read in (self._read_output, self._read_errors)]
        for reader in self._readers:
            reader.start()

    @property
    def has_new_lines(self) -> bool:
        return self._printed > self._handled

    @property
    def error_text(self) -> str:
        with self._lock:
            return " ".join(self._errors)

    def new_lines(self) -> tuple[list[str], int]:
        """Return the lines that are not handled yet, and how many before them were dropped."""
        with self._lock:
            unhandled = self._printed - self._handled
            lines = list(self._lines)[-unhandled:] if unhandled else []
            return lines, unhandled - len(lines)

    def mark_handled(self, lines: int) -> None:
        self._handled += lines

    def exit_code(self) -> int | None:
        """Return the exit code, or None while it runs. Once there is a code, all its lines have been read."""
        if (code := self._tree.child.returncode) is not None:
            self.end()
        return code

    def end(self) -> None:
        if self._is_ended:
            return
        self._tree.end()
        self._is_ended = True
        for reader in self._readers:
            reader.join(_SECONDS_TO_DRAIN)

    def _read_output(self) -> None:
        for line in _lines_of(self._tree.child.stdout):
            with self._lock:
                self._lines.append(line)
                self._printed += 1

    def _read_errors(self) -> None:
        for line in _lines_of(self._tree.child.stderr):
            with self._lock:
                self._errors.append(line)


def _lines_of(pipe: IO[bytes] | None) -> Iterator[str]:
    assert pipe is not None
    with pipe:
        # Far more is read than kept, so that no character is cut in two before it is decoded.
        while head := pipe.readline(8 * LONGEST_LINE):
            rest = head
            while rest and not rest.endswith(b"\n"):
                rest = pipe.readline(1 << 16)
            line = (decode(head) if rest is head else head.decode(errors="replace")).rstrip()
            if line:
                yield line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 1] + "…"
