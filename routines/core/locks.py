"""Locks within one clone, and each run's locked folder. The system drops a lock when its process dies."""

import shutil
from contextlib import suppress

from filelock import BaseFileLock, FileLock, Timeout

from gateways.files import write_atomically
from gateways.git import Repository

RUNNING = "running"
ENDING_FILE = "product.json"


class RunDirectory:
    """A folder inside .git. Its lock shows that the run is alive, and the file in it outlasts a kill or an outage."""

    def __init__(self, repository: Repository, name: str) -> None:
        self.path = repository.private_dir / RUNNING / name
        self._lock = FileLock(self.path / "alive", timeout=0)

    def claim(self) -> bool:
        """Take the lock. Returns False while another process, the run itself, holds it."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def keep(self, ending: str) -> None:
        """Keep how the run ended, for the next command to store if this one cannot."""
        write_atomically(self.path / ENDING_FILE, ending)

    def kept(self) -> bytes:
        with suppress(OSError):
            return (self.path / ENDING_FILE).read_bytes()
        return b""

    def remove(self) -> None:
        """Delete the folder, once the run's ending is stored."""
        shutil.rmtree(self.path, ignore_errors=True)

    def close(self) -> None:
        """Drop the lock. The folder stays only if it keeps an ending."""
        if not (self.path / ENDING_FILE).exists():
            self.remove()
        self._lock.release()


def lock_named(repository: Repository, name: str) -> BaseFileLock:
    """Return a lock that does not wait unless told to. Its holder may take it again, as triage does in the runner."""
    return FileLock(repository.private_dir / f"{name}.lock", timeout=0, is_singleton=True)
