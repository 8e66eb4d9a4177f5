"""Locks within one clone. The system drops a lock when its process dies, so a killed run blocks nobody."""

from filelock import BaseFileLock, FileLock

from gateways.git import Repository


def lock_named(repository: Repository, name: str) -> BaseFileLock:
    """Return a lock that does not wait unless told to. Its holder may take it again, as triage does in the runner."""
    return FileLock(repository.private_dir / f"{name}.lock", timeout=0, is_singleton=True)
