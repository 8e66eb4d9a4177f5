"""Save one triage's state: before its first effect, after work that it paid for, and at its end."""

from collections.abc import Sequence

from gateways.clock import Deadline
from routines.patrol.run_lock import LockedError
from state.models.run_record import RunRecord
from state.models.triage_state import TriageState
from state.store import triage_store
from state.store.commit import StateRef
from state.store.triage_store import Merge, StoredTriage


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
