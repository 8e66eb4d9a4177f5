"""The tasks of this clone, a file each. A live loop holds its tasks' locks, and cancelling removes the file."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from gateways import process
from gateways.errors import UsageError
from gateways.files import write_atomically
from gateways.git import Repository
from state.models.task import LoopTask
from state.store.versions import NewerFormatError, from_versioned, to_versioned

WATCHER_VARIABLE = "DAWNPATROL_WATCHER_OF"


@dataclass(frozen=True)
class TaskListing:
    tasks: list[LoopTask]
    """Oldest first."""
    held: set[str]
    expired: list[LoopTask]
    """Removed by this listing."""
    unreadable: dict[str, str]


class TaskStore:
    def __init__(self, repository: Repository) -> None:
        self._folder = repository.private_dir / "tasks"
        self._folder.mkdir(mode=0o700, exist_ok=True)
        # Held around every step, so that a save cannot undo a cancel, and a listing is not taken for a live loop.
        # Loops of earlier releases lock the same file, so its name stays.
        self._store_lock = FileLock(self._folder / "shelf.lock")
        self._task_locks: dict[str, FileLock] = {}

    def add(self, task: LoopTask) -> None:
        with self._store_lock:
            self._try_lock(task.id)
            self._write(task)

    def claim(self, task_id: str) -> LoopTask | None:
        """Lock a task and return it, or return None if a live loop holds it or it is gone."""
        with self._store_lock:
            return self._read(task_id) if self.has(task_id) and self._try_lock(task_id) else None

    def has(self, task_id: str) -> bool:
        return bool(re.fullmatch(r"\w{1,64}", task_id)) and self._path_of(task_id).exists()

    def save(self, task: LoopTask) -> None:
        """Write a task's changes, unless it was cancelled."""
        with self._store_lock:
            if self.has(task.id):
                self._write(task)

    def remove(self, task_id: str) -> bool:
        """Delete a task, and return whether another loop holds it."""
        with self._store_lock:
            self._path_of(task_id).unlink(missing_ok=True)
            if task_id not in self._task_locks and not self._try_lock(task_id):
                return True
            self.release(task_id)
            return False

    def release(self, task_id: str) -> None:
        with self._store_lock:
            if lock := self._task_locks.pop(task_id, None):
                lock.release()
                Path(lock.lock_file).unlink(missing_ok=True)

    def listing(self, now: datetime) -> TaskListing:
        """List the tasks, and remove those that have expired and that no loop holds."""
        listing = TaskListing([], set(), [], {})
        with self._store_lock:
            for path in sorted(self._folder.glob("[!.]*.json")):
                try:
                    task = self._read(path.stem)
                except UsageError as error:
                    listing.unreadable[path.stem] = str(error)
                    continue
                if not self._try_lock(task.id):
                    listing.held.add(task.id)
                    listing.tasks.append(task)
                elif task.expires_at <= now:
                    self.remove(task.id)
                    listing.expired.append(task)
                else:
                    self.release(task.id)
                    listing.tasks.append(task)
        listing.tasks.sort(key=lambda task: task.created_at)
        return listing

    def _try_lock(self, task_id: str) -> bool:
        lock = FileLock(self._folder / f"{task_id}.lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            return False
        self._task_locks[task_id] = lock
        # A loop that was killed could not end its watcher.
        process.end_orphans(WATCHER_VARIABLE, task_id)
        return True

    def _path_of(self, task_id: str) -> Path:
        return self._folder / f"{task_id}.json"

    def _write(self, task: LoopTask) -> None:
        write_atomically(self._path_of(task.id), to_versioned(task), durably=True)

    def _read(self, task_id: str) -> LoopTask:
        path = self._path_of(task_id)
        try:
            return from_versioned(LoopTask, path.read_bytes(), path.name).but(id=task_id)
        except NewerFormatError as error:
            raise UsageError(f"Task {task_id} is too new: {error}", "Upgrade dawnpatrol.") from error
        except (ValueError, RecursionError) as error:
            remedy = f"Fix it, or remove it with `dawnpatrol tasks --cancel {task_id}`."
            raise UsageError(f"{path} is damaged: {error}", remedy) from error
