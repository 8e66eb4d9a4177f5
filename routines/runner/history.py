"""List all runs together. Triage stores its records in a file of its own, also when the runner did not start it."""

from collections.abc import Iterable

from gateways.git import Repository
from routines.core.recovery import abandoned_triages, unsaved_triages
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord
from state.models.triage_state import TriageState
from state.store.routine_store import RoutineStore


def all_runs(repository: Repository, store: RoutineStore) -> list[RunRecord]:
    """Return every run, oldest first, with the triages that this clone has not stored yet."""
    unsaved = (*unsaved_triages(repository), *abandoned_triages(repository))
    return in_one_list(TriageState(runs=store.triage_runs()).with_runs(*unsaved).runs, store.state)


def in_one_list(triages: Iterable[RunRecord], state: RoutineState) -> list[RunRecord]:
    """Merge the two lists, oldest first. A triage that is in both is listed once."""
    known = {run.run_id for run in state.runs}
    return sorted([*(run for run in triages if run.run_id not in known), *state.runs], key=lambda run: run.started_at)
