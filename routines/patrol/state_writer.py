"""Save one triage's state: before its first effect, after work that it paid for, and at its end."""

import logging
from collections.abc import Sequence

from gateways import clock
from gateways.clock import Deadline
from gateways.files import write_atomically
from gateways.git import Repository
from state.models.run_record import RunRecord, new_run_id
from state.models.triage_state import TriageState
from state.store import loop_state, triage_store
from state.store.commit import PAGE_FILE, StateRef
from state.store.triage_store import Merge, StoredTriage

log = logging.getLogger(__name__)


class LockedError(Exception):
    """Another run has the lock, or saved first. This one has had no effect."""


class StateWriter:
    """Until a run has had an effect, losing a race stops it. After that, it merges with the winner."""

    def __init__(self, ref: StateRef, stored: StoredTriage, record: RunRecord, earlier: Sequence[RunRecord]) -> None:
        """`earlier` are the endings of abandoned runs, which every save stores too."""
        self._ref, self._stored, self._record, self._earlier = ref, stored, record, earlier
        self.has_acted = False

    def reserve(self, state: TriageState, deadline: Deadline) -> None:
        """Store a plan, so that any later run can finish it. Raises LockedError if another triage saved first."""
        self._save(state.with_runs(self._record), f"Begin {self._record.run_id}", deadline, _refuse)
        self.has_acted = True

    def save(self, state: TriageState, deadline: Deadline) -> TriageState:
        """Store what was paid for, whatever happens next. Returns the state as merged."""
        subject = f"Results of {self._record.run_id}"
        return self._save(state.with_runs(self._record), subject, deadline, TriageState.reapplied)

    def end(self, state: TriageState, record: RunRecord, deadline: Deadline) -> TriageState:
        merge = TriageState.reapplied if self.has_acted or record.triage_status == "failed" else _refuse
        return self._save(state.with_runs(record), f"End {record.run_id}: {record.triage_status}", deadline, merge)

    def _save(self, state: TriageState, subject: str, deadline: Deadline, merge: Merge) -> TriageState:
        state = state.with_runs(*self._earlier)
        self._stored = triage_store.save(self._ref.until(deadline), self._stored, state, subject, merge)
        return self._stored.state


def _refuse(ours: TriageState, base: TriageState, theirs: TriageState) -> TriageState:
    raise LockedError


def write_loop_state(repository: Repository, state: TriageState) -> None:
    """Write the copy of `LOOP_STATE.md` at the repository's root, which git never sees."""
    name = PAGE_FILE
    path = repository.main_root / name
    if repository.git.at(repository.main_root).ask("ls-files", "--", name):
        log.warning("%s is tracked by git, so it was left as it is. Untrack it: git rm --cached %s", name, name)
        return
    if path.is_file() and not path.read_bytes().startswith(loop_state.HEADER.encode()):
        kept = path.rename(path.with_name(f"LOOP_STATE.{new_run_id(clock.now())}.md"))
        log.warning("%s was not written by dawnpatrol, so it was kept as %s", name, kept.name)
    repository.hide_from_status(name)
    write_atomically(path, loop_state.render(state.ledger, state.runs))
