"""All runs in one list. Triage keeps a record of its own, also when it is called without the runner."""

from collections.abc import Iterable

from filelock import Timeout

from routines.core.locks import lock_named
from routines.core.unsaved_runs import UnsavedRuns
from routines.runner.context import RoutineContext
from routines.runner.run_input import Ending, RunResult
from state.models.routine_state import RoutineRun, RoutineState
from state.models.run_record import TRIAGE, RunRecord
from state.models.triage_state import TriageState

_STATUS_OF_TRIAGE: dict[str, Ending] = {
    "worked": "done",
    "empty": "silent",
    "unchanged": "silent",
    "paused": "skipped",
    "locked": "locked",
    "degraded": "failed",
    "failed": "failed",
}


def all_runs(desk: RoutineContext) -> list[RoutineRun]:
    """Oldest first."""
    recorded = TriageState(runs=desk.store.triage_runs()).recording(*_unsaved(desk)).runs
    return in_one_list(recorded, desk.book)


def in_one_list(triages: Iterable[RunRecord], book: RoutineState) -> list[RoutineRun]:
    """Oldest first. A triage that is in both is listed once."""
    known = {run.run_id for run in book.runs}
    direct = [_as_routine_run(record) for record in triages if record.run_id not in known]
    return sorted([*direct, *book.runs], key=lambda run: run.started_at)


def product_in(record: RunRecord) -> RunResult:
    return RunResult(
        run_id=record.run_id,
        status=_STATUS_OF_TRIAGE.get(record.status, "interrupted"),
        reason=record.summary,
        errors=record.errors,
        sources=record.sources,
        attempts=record.usage.attempts,
        cost=record.usage.cost,
        triage_status=record.status,
    )


def _as_routine_run(record: RunRecord) -> RoutineRun:
    product = product_in(record)
    shared = {name: value for name, value in product if name in RoutineRun.model_fields}
    run = RoutineRun(**shared, routine=TRIAGE, started_at=record.started_at, ended_at=record.ended_at)
    return run.but(status="running") if record.status == "running" else run


def _unsaved(desk: RoutineContext) -> list[RunRecord]:
    records = UnsavedRuns(desk.repository.private_dir).unsaved()
    if all(record.status != "running" for record in records):
        return records
    try:
        with lock_named(desk.repository, TRIAGE):
            return [record.interrupted() if record.status == "running" else record for record in records]
    except Timeout:
        return records
