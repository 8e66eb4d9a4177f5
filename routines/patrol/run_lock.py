"""The lock that keeps a clone's triages apart, and the local copy of a run's record that outlasts a kill."""

from collections.abc import Iterable
from contextlib import ExitStack

from filelock import Timeout

from gateways.git import Repository
from routines.core.locks import lock_named
from routines.core.recovery import triage_directory
from state.models.run_record import TRIAGE, RunRecord
from state.store.triage_files import write_runs


class LockedError(Exception):
    """Another run has the lock, or saved first. This one has had no effect."""


class RunLock:
    def __init__(self, repository: Repository, run_id: str) -> None:
        self._repository, self._directory = repository, triage_directory(repository, run_id)
        self._held = ExitStack()

    def acquire(self, record: RunRecord) -> None:
        """Take the lock and keep `record`. Raises LockedError while another triage runs in this clone."""
        self._directory.claim()
        self._held.callback(self._directory.release)
        try:
            self._held.enter_context(lock_named(self._repository, TRIAGE))
        except Timeout:
            raise LockedError from None
        self.keep(record)

    def keep(self, record: RunRecord) -> None:
        """Keep a record until it is stored. If this run cannot store it, the next one does."""
        self._directory.keep(write_runs([record]))

    def forget(self, stored: Iterable[RunRecord]) -> None:
        for record in stored:
            triage_directory(self._repository, record.run_id).remove()

    def release(self) -> None:
        self._held.close()
