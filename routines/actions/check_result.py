"""Check what a routine's job left. That job can say anything, so only claims about its own run are accepted."""

import math
import re
from dataclasses import dataclass
from typing import get_args

from gateways.github import GitHub
from gateways.message import as_message, edited
from gateways.secrets import without_known_secrets
from routines.actions.artifact import OUTPUT_FILE, Artifact, ArtifactError
from routines.actions.body import RESULT_FILE
from routines.runner.run_input import RunResult
from routines.runner.sources import LONGEST_CHECKPOINT
from state.config.routine import Routine
from state.markup import one_line, printable
from state.models.message_field import from_job_json
from state.models.run_record import EndStatus, RunRecord

_ID = re.compile(r"[0-9a-f]{16}")
_LONGEST_NOTE = 1000


@dataclass(frozen=True)
class CheckedResult:
    result: RunResult
    output: bytes | None


def checked_result(github: GitHub, run: RunRecord, routine: Routine, artifact: int, digest: str) -> CheckedResult:
    """Fetch and check a run's result. `artifact` and `digest` are outputs of its own job, which no other can set."""
    files = Artifact(github, artifact)
    try:
        result = from_job_json(RunResult, files.read(RESULT_FILE, digest))
    except ValueError:
        raise _refused("is no result") from None
    if fault := _fault(result, run, routine):
        raise _refused(fault)
    output = files.read(OUTPUT_FILE, result.digest) if result.digest is not None else None
    sources = tuple(source.but(detail=_note(source.detail)) for source in result.sources)
    errors = tuple(map(_note, result.errors))
    return CheckedResult(result.but(reason=_note(result.reason), errors=errors, sources=sources), output)


def _fault(result: RunResult, run: RunRecord, routine: Routine) -> str | None:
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
    return edited(public, lambda part: one_line(printable(part[: 4 * _LONGEST_NOTE]), _LONGEST_NOTE))


def _refused(fault: str) -> ArtifactError:
    return ArtifactError(f"What its job left {fault}, so it was refused", "Read that job's log.")
