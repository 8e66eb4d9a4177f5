"""One run's hold on the repository: the local lock, and the saving of state."""

from filelock import Timeout

from gateways.git import Repository
from routines.core.locks import lock_named
from routines.core.open_state import Connection
from routines.core.unsaved_runs import UnsavedRuns
from routines.patrol.local_page import write_loop_state
from state.models.run_record import TRIAGE, RunRecord
from state.models.triage_state import TriageState
from state.store.triage_store import TriageStore


class LockedError(Exception):
    """Another run has the lock, or saved first. This one has had no effect."""


class StateWriter:
    def __init__(self, repository: Repository, record: RunRecord) -> None:
        self._repository, self._record = repository, record
        self._lock = lock_named(repository, TRIAGE)
        self._is_held = False
        self._journal = UnsavedRuns(repository.private_dir)
        self._store: TriageStore | None = None
        self._earlier: list[RunRecord] = []
        self._has_acted = False

    def release(self) -> None:
        if self._is_held:
            self._lock.release()

    def begin(self) -> None:
        try:
            self._lock.acquire()
        except Timeout:
            raise LockedError from None
        self._is_held = True
        self._earlier = self._journal.unsaved()
        self._journal.note(self._record)

    def attach(self, connection: Connection) -> None:
        self._store = connection.store
        # If one of these is in fact alive on another machine, its own ending will replace this.
        abandoned = (
            run for run in connection.memory.runs if run.status == "running" and run.run_id != self._record.run_id
        )
        self._earlier = [run.interrupted() if run.status == "running" else run for run in (*abandoned, *self._earlier)]

    @property
    def earlier(self) -> list[RunRecord]:
        """Runs that never stored their own ending."""
        return self._earlier

    def resume(self) -> None:
        """An earlier job of this run has had effects, so a lost swap no longer stops it."""
        self._has_acted = True

    def hand_on(self) -> None:
        """The stored state shows this run as under way, and a later job will end it."""
        self._journal.forget([*self._earlier, self._record])

    def checkpoint(self, memory: TriageState) -> None:
        """Before the first effect: store what we are about to do, so that any later run can finish it."""
        if not self._has_acted and not self.reserve(memory):
            self._store = None
            raise LockedError

    def reserve(self, memory: TriageState) -> bool:
        """Store a plan only if no other run has stored anything since it was made."""
        assert self._store is not None
        saved = self._store.try_save(memory.recording(*self._earlier, self._record), f"Begin {self._record.run_id}")
        self._has_acted |= saved
        return saved

    def save(self, memory: TriageState) -> TriageState:
        """Keep what was paid for, whatever happens next."""
        assert self._store is not None
        return self._store.save(memory.recording(*self._earlier, self._record), f"Results of {self._record.run_id}")

    def end(self, memory: TriageState, record: RunRecord) -> None:
        """A record that cannot be stored now stays in the journal for the next run."""
        self._journal.note(record)
        store, self._store = self._store, None
        if store is None:
            return
        memory, subject = memory.recording(*self._earlier, record), f"End {record.run_id}: {record.status}"
        if self._has_acted or record.status == "failed":
            memory = store.save(memory, subject)
        elif not store.try_save(memory, subject):
            raise LockedError
        self._journal.forget([*self._earlier, record])
        write_loop_state(self._repository, memory)
