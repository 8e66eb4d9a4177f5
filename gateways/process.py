"""Start programs, and leave none of them running."""

import io
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gateways.clock import Deadline, out_of_time
from gateways.errors import DawnpatrolError, OutOfTimeError

CANNOT_START = (126, 127)
"""A shell's exit codes for a program that is not executable or not there."""
MOST_PRINTED = 256 << 20
"""Bytes on one stream, for a program of which only the end is kept. One that loops would otherwise fill the disk."""
_GRACE_SECONDS, _SECONDS_BETWEEN_LOOKS = 1.0, 0.02
_File = IO[bytes] | int


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    printed_over: int | None = None
    """The limit on its output at which it was stopped. It then counts as timed out, since it gave no result."""

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="surrogateescape").rstrip("\n")

    @property
    def error_text(self) -> str:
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
    timeout: float | None = None,
    keep: int | None = None,
    most_stdout: int = MOST_PRINTED,
) -> Finished:
    """Run to the end, to `timeout` (a result) or to the deadline (an error).

    With `log`, both output streams go there instead of into memory. With `keep`, only that many last bytes of each,
    and it is stopped once it has printed too much.
    """
    deadline.check(doing)
    # Files, not pipes: a child that outlives the program would hold a pipe open.
    with tempfile.TemporaryFile() as inp, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        inp.write(stdin)
        inp.seek(0)
        tree = None
        try:
            with _starting:
                tree = start(argv, cwd, env, inp, log or out, log or err)
                _running.add(tree)
            left = deadline.remaining
            limits = {} if keep is None else {out.fileno(): most_stdout, err.fileno(): MOST_PRINTED}
            ended, over = _wait(tree, left if timeout is None else min(timeout, left), limits)
        finally:
            if tree:
                tree.end()
                _running.discard(tree)
        if tree.interrupted:
            raise OutOfTimeError(f"Interrupted while {doing}", "Run again.")
        if not (ended or over) and (timeout is None or timeout >= left):
            raise out_of_time(doing)
        code = -signal.SIGKILL if not ended else tree.child.returncode
        done = Finished(code, tail(out, keep), tail(err, keep), timed_out=not ended, printed_over=over)
        if code and not done.stderr:
            # Raises on a full disk, where the program could print no error and its exit would be taken for a "no".
            os.write(err.fileno(), b"\n")
        return done


def _wait(tree: "ProcessTree", seconds: float, limits: Mapping[int, int]) -> tuple[bool, int | None]:
    """Wait for a program. Returns whether it ended, and the limit if one of these open files outgrew its own."""
    end = time.monotonic() + seconds
    while not tree.wait(min(seconds, _SECONDS_BETWEEN_LOOKS) if limits else seconds):
        over = next((most for file, most in limits.items() if os.fstat(file).st_size > most), None)
        if over or not limits or (seconds := end - time.monotonic()) <= 0:
            return False, over
    return True, None


def start(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: _File, stdout: _File, stderr: _File
) -> "ProcessTree":
    """Start a program in a session of its own. The caller must end it."""
    tag = f"DAWNPATROL_CHILD_{os.urandom(8).hex()}"
    try:
        child = subprocess.Popen(
            argv, cwd=cwd, env={**env, tag: "1"}, stdin=stdin, stdout=stdout, stderr=stderr, start_new_session=True
        )
        return ProcessTree(child, tag.encode(), is_git=argv[0] == "git")
    except OSError as error:
        raise DawnpatrolError(f"Cannot start {argv[0]}: {error.strerror}", "Install it, or fix PATH.") from error
    except KeyboardInterrupt:
        # It may be running already, and the caller will have nothing to end it by.
        end_orphans(tag, "1")
        raise


def end_all() -> None:
    """End every running child, from any thread. Each `run` that was waiting raises OutOfTimeError."""
    with _starting:
        trees = list(_running)
    for tree in trees:
        tree.interrupted = True
    for tree in trees:
        tree.end()


@contextmanager
def paused(thread: int) -> Iterator[None]:
    """Stop, for this block, every process of the `run` that another thread is waiting for. Needs /proc."""
    with _starting:
        trees = [tree for tree in _running if tree.thread == thread]
    stopped = {pid for tree in trees for pid in tree.stop()}
    try:
        yield
    finally:
        for pid in stopped:
            _signal(pid, signal.SIGCONT)


def end_orphans(variable: str, value: str) -> None:
    """End what a killed run left running: each process that has this in its environment. Needs /proc."""
    setting = f"\0{variable}={value}\0".encode()
    for pid in _process_ids():
        with suppress(OSError):
            if setting in b"\0" + _read_proc(pid, "environ") and os.getsid(pid) != os.getsid(0):
                _signal(-os.getpgid(pid), signal.SIGKILL)


def _process_ids() -> list[int]:
    with suppress(OSError), os.scandir("/proc") as entries:
        return [int(entry.name) for entry in entries if entry.name.isdecimal()]
    return []


def _read_proc(pid: int, name: str) -> bytes:
    with io.FileIO(f"/proc/{pid}/{name}") as file:  # Lighter than `Path`, and called for every process.
        return file.readall()


def tail(file: IO[bytes], keep: int | None) -> bytes:
    """Return the last `keep` bytes of a program's output, or all of it."""
    file.seek(0 if keep is None else max(file.seek(0, os.SEEK_END) - keep, 0))
    return file.read(-1 if keep is None else keep)


class ProcessTree:
    """A child and all that it starts. Those that leave its session still carry its tag in their environment."""

    def __init__(self, child: subprocess.Popen[bytes], tag: bytes, *, is_git: bool) -> None:
        self.child, self._tag, self._is_git = child, tag, is_git
        self.interrupted = False
        self.thread = threading.get_ident()
        # Popen.wait polls when it has a time-out, which would add milliseconds to every git call.
        self._waiter = threading.Thread(target=child.wait, daemon=True)
        self._waiter.start()

    def wait(self, seconds: float) -> bool:
        """Wait for the child to exit, and return whether it did."""
        self._waiter.join(seconds)
        return self.child.returncode is not None

    def end(self) -> None:
        group = -self.child.pid
        if self._is_git and self.child.returncode is not None:
            # What git leaves behind is the user's own: a credential cache, a shared ssh connection.
            _signal(group, signal.SIGKILL)
            return
        # Listed while the parents live, since an orphan without the tag cannot be traced.
        members = self._members(set())
        if self.child.returncode is None:
            # SIGTERM first, so that git removes its lock files.
            _signal(group, signal.SIGTERM)
            self._waiter.join(_GRACE_SECONDS)
        # SIGSTOP first, so that none can fork between the listing and the kill.
        for pid in (group, *(self.stop(members) if members else ())):
            _signal(pid, signal.SIGKILL)

    def stop(self, known: set[int] | None = None) -> set[int]:
        """Send SIGSTOP to each of the tree's processes, and return their ids."""
        members, stopped = known or set(), set[int]()
        while members := self._members(members | stopped) - stopped:
            for pid in members:
                _signal(pid, signal.SIGSTOP)
            stopped |= members
        return stopped

    def _members(self, known: set[int]) -> set[int]:
        """Find the tree's process ids. Without /proc there are none, which leaves only the process group to end."""
        members: set[int] = set()
        parents: dict[int, int] = {}
        for pid in _process_ids():
            with suppress(OSError, ValueError):
                _, parent, _, session = _read_proc(pid, "stat").rpartition(b")")[2].split()[:4]
                parents[pid] = int(parent)
                if pid in known or int(session) == self.child.pid or self._tag in _read_proc(pid, "environ"):
                    members.add(pid)
        while children := {pid for pid, parent in parents.items() if parent in members} - members:
            members |= children
        return members


_running: set[ProcessTree] = set()
_starting = threading.RLock()


def _signal(pid: int, number: signal.Signals) -> None:
    """A negative id names a process group."""
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
