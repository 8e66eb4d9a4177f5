"""End runs with what their jobs left. One that cannot be fetched just now stays open, and a later job ends it."""

import json
import math
import re
from typing import Any, get_args

from gateways import clock
from gateways.errors import DawnpatrolError
from gateways.message import as_message, edit_keeping_positions
from gateways.secrets import without_known_secrets
from routines.actions.artifact import OUTPUT_FILE, Artifact, ArtifactError, name_in_artifact
from routines.actions.body import RESULT_FILE
from routines.actions.job_report import JobReport
from routines.actions.layout import job_for, opener_of, verify_job_of
from routines.runner.context import RoutineContext
from routines.runner.finish import finish_run
from routines.runner.inputs import RunResult
from routines.runner.recover import end_abandoned, end_as_interrupted, has_workflow_ended
from routines.runner.sources import LONGEST_CHECKPOINT, checkpoint_name
from state.config.routine import Routine
from state.markup import one_line, printable
from state.models.message_field import from_job_json
from state.models.run_record import SHARED, EndStatus, PendingArtifact, RunRecord
from state.models.subject_job import LONGEST_SUBJECT, MOST_OPEN_JOBS
from state.store.routine_store import RoutineStore

_SECONDS_TO_FETCH = 300
_ID = re.compile(rf"{SHARED}?[0-9a-f]{{16}}")
_DIGEST = r"[0-9a-f]{64}"
_LONGEST_NOTE = 1000


def uploaded_by(needs: dict[str, Any], run: RunRecord, round_number: int, workflow_run: int) -> PendingArtifact | None:
    """Read the outputs of a run's jobs. Each can put anything in its own, and nothing in another's."""

    def output(job: str, name: str, form: str) -> str | None:
        value = str(((needs.get(job) or {}).get("outputs") or {}).get(name))
        return value if re.fullmatch(form, value) else None

    body, verifier = job_for(run), "" if run.lists_items else verify_job_of(run.routine)
    digest, receipt = output(body, "product", _DIGEST), output(verifier, "receipt", _DIGEST)
    # The verifying job uploads the body's files again, with the receipt.
    artifact = output(verifier if receipt else body, "artifact", r"[0-9]{1,19}")
    if not (artifact and digest):
        return None
    base = output(opener_of(round_number), "base", r"[0-9a-f]+") or ""
    return PendingArtifact(
        artifact=int(artifact), result_digest=digest, base=base, receipt_digest=receipt, collector=workflow_run
    )


def collect(context: RoutineContext, run: RunRecord, uploaded: PendingArtifact | None) -> JobReport:
    """End a run of this workflow run."""
    if pending := uploaded or run.pending_artifact:
        return _finish(context, run, pending)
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
        catalog.get(run.routine)  # A bad file keeps the run open, whatever became of its artifact.
        files = Artifact(hosting.github, pending.artifact)
        result, output, patch = _checked_result(context, files, run, pending)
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
    outputs, patches = ({} if content is None else {run.run_id: content} for content in (output, patch))
    return JobReport(ended=(run.run_id,), outputs=outputs, patches=patches)


def _store_pending(store: RoutineStore, run: RunRecord, pending: PendingArtifact) -> RunRecord:
    return store.update_run(run.run_id, lambda _, stored: stored.but(pending_artifact=pending), "Note the artifact of")


def _checked_result(
    context: RoutineContext, files: Artifact, run: RunRecord, pending: PendingArtifact
) -> tuple[RunResult, bytes | None, bytes | None]:
    """Check a run's result, output and patch. `pending` holds outputs of its own jobs, which no other can set."""
    routine, patch = context.catalog.get(run.routine), None
    try:
        result = from_job_json(RunResult, _result_file(files, run, pending))
    except (ValueError, LookupError, TypeError, RecursionError):
        raise _refused("is no result") from None
    if fault := _fault(result, run, routine):
        raise _refused(fault)
    output = files.read(name_in_artifact(run, OUTPUT_FILE), result.digest) if result.digest is not None else None
    if routine.opens_draft and result.status == "done" and not run.lists_items:
        from routines.actions.collect_patch import with_verified_patch  # slow to import

        result, patch = with_verified_patch(context, run, result, files, pending)
    else:
        result = result.but(patch=None)
    sources = tuple(source.but(detail=_note(source.detail)) for source in result.sources)
    errors = tuple(map(_note, result.errors))
    return result.but(reason=_note(result.reason), errors=errors, sources=sources), output, patch


def _result_file(files: Artifact, run: RunRecord, pending: PendingArtifact) -> bytes:
    content = files.read(RESULT_FILE, pending.result_digest)
    # For subjects' runs, that file lists each result's digest.
    return files.read(name_in_artifact(run, RESULT_FILE), str(json.loads(content)[run.run_id])) if run.job else content


def _fault(result: RunResult, run: RunRecord, routine: Routine) -> str | None:
    """Say what is wrong with a result. Its job can say anything, so only claims about its own run are accepted."""
    most_notes, checkpoints = len(routine.sources) + 2, result.checkpoints.values()
    ids = (*result.new_ids, *result.known_ids)
    faults = {
        "is of another run": result.run_id != run.run_id,
        "has not ended": result.status not in get_args(EndStatus),
        "carries text for the state": result.text is not None or result.triage_status is not None,
        "has no output": result.status == "done" and result.digest is None,
        "names a source that the routine lacks": any(source.name not in routine.sources for source in result.sources)
        or not result.checkpoints.keys() <= {checkpoint_name(*named) for named in routine.sources.items()},
        "is larger than any that a run makes": max(len(result.errors), len(result.sources)) > most_notes,
        "has a wrong checkpoint": any(
            len(text) > LONGEST_CHECKPOINT or "\0" in text or without_known_secrets(text) != text
            for text in checkpoints
        ),
        "has wrong ids": not all(map(_ID.fullmatch, ids)) or (bool(ids) and not routine.sources),
        "has wrong subjects": len(result.subjects) > (MOST_OPEN_JOBS if run.lists_items else 0)
        or not {key for new in result.subjects for key in new.digests} <= set(result.new_ids)
        or any(text != one_line(text, LONGEST_SUBJECT) for new in result.subjects for text in (new.subject, new.mode)),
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
