"""End runs with what their jobs left. One that cannot be fetched just now stays open, and a later job ends it."""

import re
from typing import Any

from gateways import clock
from gateways.errors import DawnpatrolError
from routines.actions.artifact import ArtifactError
from routines.actions.check_result import checked_result
from routines.actions.job_report import JobReport
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run
from routines.runner.recover import end_abandoned, end_as_interrupted, has_workflow_ended
from routines.runner.run_input import RunResult
from state.models.run_record import PendingArtifact, RunRecord
from state.store.routine_store import RoutineStore

_SECONDS_TO_FETCH = 300


def collect(context: RoutineContext, workflow_run: int, run: RunRecord, outputs: dict[str, Any]) -> JobReport:
    """End a run of this workflow run. `outputs` are those of its own job, which can put anything there."""
    artifact, digest = str(outputs.get("artifact")), str(outputs.get("product"))
    if re.fullmatch(r"[0-9]{1,19}", artifact) and re.fullmatch(r"[0-9a-f]{64}", digest):
        uploaded = PendingArtifact(artifact=int(artifact), result_digest=digest, collector=workflow_run)
        return _finish(context, run, uploaded)
    if run.pending_artifact:
        return _finish(context, run, run.pending_artifact)
    return JobReport(ended=(end_as_interrupted(context, run).run_id,))


def collect_earlier(context: RoutineContext, workflow_run: int) -> JobReport:
    """End the runs that other workflow runs, or an earlier attempt at this one, left open."""
    report = JobReport(ended=tuple(run.run_id for run in end_abandoned(context)))
    for run in context.state.runs:
        if run.status != "running" or (pending := run.pending_artifact) is None:
            continue
        is_ours = workflow_run in (run.workflow_run, pending.collector)
        is_overdue = run.deadline is not None and run.deadline < clock.now()
        if is_ours or is_overdue or has_workflow_ended(context.hosting(), pending.collector):
            pending = pending.but(collector=workflow_run)
            report += _finish(context, _store_pending(context.store, run, pending), pending)
    return report


def _finish(context: RoutineContext, run: RunRecord, pending: PendingArtifact) -> JobReport:
    hosting, catalog = context.hosting(_SECONDS_TO_FETCH), context.catalog
    assert hosting is not None
    try:
        if run.routine not in (*catalog.routines, *catalog.broken):
            raise ArtifactError("Its routine is gone, so nothing says what its job may leave", "Put the file back.")
        left = checked_result(hosting.github, run, catalog.get(run.routine), pending.artifact, pending.result_digest)
    except ArtifactError as error:
        # As for an abandoned run, all that it was granted counts as spent.
        why = error.message
        lost = RunResult(run_id=run.run_id, status="interrupted", reason=why, errors=(why,), attempts=1)
        return JobReport(ended=(finish_run(context, lost).run_id,))
    except DawnpatrolError as error:
        _store_pending(context.store, run, pending)
        later = "a re-run of this job, or the next workflow run"
        return JobReport(errors=(f"Run {run.run_id} of {run.routine} stays open for {later}. {error}",))
    finish_run(context, left.result, pending.artifact)
    return JobReport(ended=(run.run_id,), outputs={} if left.output is None else {run.run_id: left.output})


def _store_pending(store: RoutineStore, run: RunRecord, pending: PendingArtifact) -> RunRecord:
    return store.update_run(run.run_id, lambda _, stored: stored.but(pending_artifact=pending), "Note the artifact of")
