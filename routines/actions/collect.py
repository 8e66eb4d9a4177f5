"""End runs with what their jobs left. One that cannot be fetched just now stays open, and a later job ends it."""

import math
import re
from typing import Any, get_args

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.github import GitHub
from gateways.message import as_message, edit_keeping_positions
from gateways.secrets import without_known_secrets
from routines.actions.artifact import OUTPUT_FILE, Artifact, ArtifactError
from routines.actions.body import RESULT_FILE
from routines.actions.job_report import JobReport
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run
from routines.runner.inputs import RunResult
from routines.runner.recover import end_abandoned, end_as_interrupted, has_workflow_ended
from routines.runner.sources import LONGEST_CHECKPOINT
from state.config.routine import Routine
from state.markup import one_line, printable
from state.models.message_field import from_job_json
from state.models.run_record import EndStatus, PendingArtifact, RunRecord
from state.store.routine_store import RoutineStore

_SECONDS_TO_FETCH = 300
_ID = re.compile(r"[0-9a-f]{16}")
_LONGEST_NOTE = 1000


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
        result, output = _fetch_run_result(hosting.github, run, catalog.get(run.routine), pending)
    except ArtifactError as error:
        # As for an abandoned run, all that it was granted counts as spent.
        why = error.message
        lost = RunResult(run_id=run.run_id, status="interrupted", reason=why, errors=(why,), attempts=1)
        return JobReport(ended=(finish_run(context, lost).run_id,))
    except DawnpatrolError as error:
        _store_pending(context.store, run, pending)
        later = "a re-run of this job, or the next workflow run"
        return JobReport(errors=(f"Run {run.run_id} of {run.routine} stays open for {later}. {error}",))
    finish_run(context, result, pending.artifact)
    return JobReport(ended=(run.run_id,), outputs={} if output is None else {run.run_id: output})


def _store_pending(store: RoutineStore, run: RunRecord, pending: PendingArtifact) -> RunRecord:
    return store.update_run(run.run_id, lambda _, stored: stored.but(pending_artifact=pending), "Note the artifact of")


def _fetch_run_result(
    github: GitHub, run: RunRecord, routine: Routine, pending: PendingArtifact
) -> tuple[RunResult, bytes | None]:
    """Fetch and check a run's result and output. `pending` holds outputs of its own job, which no other can set."""
    files = Artifact(github, pending.artifact)
    try:
        result = from_job_json(RunResult, files.read(RESULT_FILE, pending.result_digest))
    except ValueError:
        raise _refused("is no result") from None
    if fault := _fault(result, run, routine):
        raise _refused(fault)
    output = files.read(OUTPUT_FILE, result.digest) if result.digest is not None else None
    sources = tuple(source.but(detail=_note(source.detail)) for source in result.sources)
    errors = tuple(map(_note, result.errors))
    return result.but(reason=_note(result.reason), errors=errors, sources=sources), output


def _fault(result: RunResult, run: RunRecord, routine: Routine) -> str | None:
    """Say what is wrong with a result. Its job can say anything, so only claims about its own run are accepted."""
    most_notes, checkpoints = len(routine.sources) + 2, result.checkpoints.values()
    ids = (*result.new_ids, *result.known_ids)
    faults = {
        "is of another run": result.run_id != run.run_id,
        "has not ended": result.status not in get_args(EndStatus),
        "carries text for the state": result.text is not None or result.triage_status is not None,
        "has no output": result.status == "done" and result.digest is None,
        "names a source that the routine lacks": not routine.sources.keys()
        >= {*result.checkpoints, *(source.name for source in result.sources)},
        "is larger than any that a run makes": max(len(result.errors), len(result.sources)) > most_notes,
        "has a wrong checkpoint": any(
            len(text) > LONGEST_CHECKPOINT or "\0" in text or without_known_secrets(text) != text
            for text in checkpoints
        ),
        "has wrong ids": not all(map(_ID.fullmatch, ids)) or (bool(ids) and not routine.sources),
        "has a wrong count or cost": result.attempts not in (0, 1)
        or not 0 <= result.items < 1 << 31
        or not 0 <= (result.cost or 0) < math.inf,
    }
    return next((fault for fault, is_there in faults.items() if is_there), None)


def _note(text: str) -> str:
    public = as_message(text).without_output
    return edit_keeping_positions(public, lambda part: one_line(printable(part[: 4 * _LONGEST_NOTE]), _LONGEST_NOTE))


def _refused(fault: str) -> ArtifactError:
    return ArtifactError(f"What its job left {fault}, so it was refused", "Read that job's log.")
