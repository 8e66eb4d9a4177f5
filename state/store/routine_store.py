"""Load and update the routines' state."""

from collections.abc import Callable

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.models.triage_state import TriageState
from state.store.commit import ISSUES_FILE, LEDGER_FILE, ROUTINES_FILE, RUNS_FILE, StateCommit, StateRef, commit_files
from state.store.triage_files import from_files, read_runs
from state.store.versions import from_versioned, refusing_damage, to_versioned

_SECONDS_FOR_EACH_CALL = 120


class RoutineStore:
    """Holds the routines' state as it was last read or written. Each call has a time limit of its own."""

    def __init__(self, ref: StateRef, commit: StateCommit) -> None:
        self._ref = ref
        self._commit, self.state = StateCommit(), RoutineState()
        self._load(self._timed_ref(), commit)

    def refresh(self) -> None:
        ref = self._timed_ref()
        if (commit := ref.read()) != self._commit.id:
            self._load(ref, StateCommit.open(ref, commit))

    def update(self, change: Callable[[RoutineState], RoutineState], subject: str) -> None:
        """Store a change. If another run stored first, `change` is called again on that run's state."""
        ref, changed = self._timed_ref(), self.state

        def files_for(commit: StateCommit) -> dict[str, bytes]:
            nonlocal changed
            self._load(ref, commit)
            changed = change(self.state)
            return {} if changed == self.state else {ROUTINES_FILE: to_versioned(changed).encode(errors="replace")}

        self._commit = commit_files(ref, self._commit, files_for, subject)
        self.state = changed

    def update_run(self, run_id: str, change: Callable[[RoutineState, RunRecord], RunRecord], verb: str) -> RunRecord:
        """Store a change to one run, and return that run as stored."""
        self.update(lambda state: state.with_run(change(state, self.require(run_id))), f"{verb} {run_id}")
        return self.require(run_id)

    def require(self, run_id: str) -> RunRecord:
        if run := self.state.find(run_id):
            return run
        remedy = "If the state was deleted, run the routine again."
        raise DawnpatrolError(f"Run {run_id} is no longer in the state", remedy)

    def triage_runs(self) -> tuple[RunRecord, ...]:
        """Read the runs that triage stored in the same commit."""
        with refusing_damage(self._ref.name):
            return read_runs(self._commit.read(self._timed_ref().git, RUNS_FILE).get(RUNS_FILE, b""))

    def triage_state(self) -> TriageState:
        """Read the findings and issues that triage stored in the same commit."""
        with refusing_damage(self._ref.name):
            return from_files(self._commit.read(self._timed_ref().git, LEDGER_FILE, ISSUES_FILE))

    def _timed_ref(self) -> StateRef:
        return self._ref.until(Deadline(_SECONDS_FOR_EACH_CALL))

    def _load(self, ref: StateRef, commit: StateCommit) -> None:
        if not commit.has_same(self._commit, ROUTINES_FILE):
            content = commit.read(ref.git, ROUTINES_FILE).get(ROUTINES_FILE)
            with refusing_damage(ref.name):
                self.state = RoutineState() if content is None else from_versioned(RoutineState, content, ROUTINES_FILE)
        self._commit = commit
