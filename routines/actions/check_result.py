"""What a routine's job left, as far as it may be believed. That job can say anything, but only of its own run."""

import math
import re
from dataclasses import dataclass

from gateways.github import GitHub
from gateways.secrets import without_known_secrets
from routines.actions.artifact import OUTPUT_FILE, Artifact, ArtifactError
from routines.actions.body import PRODUCT_FILE
from routines.runner.run_input import QUOTE, RunResult
from routines.runner.sources import LONGEST_CHECKPOINT
from state.config.routine import Routine
from state.markup import one_line, printable
from state.models.routine_state import RoutineRun

_ID = re.compile(r"[0-9a-f]{16}")
_LONGEST_NOTE = 1000


@dataclass(frozen=True)
class Vetted:
    product: RunResult
    output: bytes | None


def vetted(github: GitHub, run: RoutineRun, routine: Routine, artifact: int, digest: str) -> Vetted:
    """`artifact` and `digest` are outputs of the routine's own job, which no other job can set."""
    files = Artifact(github, artifact)
    try:
        product = RunResult.model_validate_json(files.read(PRODUCT_FILE, digest))
    except ValueError:
        raise _refused("is no product") from None
    if fault := _fault(product, run, routine):
        raise _refused(fault)
    output = files.read(OUTPUT_FILE, product.digest) if product.digest is not None else None
    sources = tuple(source.but(detail=_note(source.detail)) for source in product.sources)
    errors = tuple(map(_note, product.errors))
    return Vetted(product.but(reason=_note(product.reason), errors=errors, sources=sources), output)


def _fault(product: RunResult, run: RoutineRun, routine: Routine) -> str | None:
    most_notes, checkpoints = len(routine.sources) + 2, product.checkpoints.values()
    ids = (*product.new_ids, *product.known_ids)
    faults = {
        "is of another run": product.run_id != run.run_id,
        "carries text for the state": product.text is not None or product.triage_status is not None,
        "has no output": product.status == "done" and product.digest is None,
        "names a source that the routine lacks": not routine.sources.keys()
        >= {*product.checkpoints, *(source.name for source in product.sources)},
        "is larger than any that a run makes": max(len(product.errors), len(product.sources)) > most_notes,
        "has a wrong checkpoint": any(
            len(text) > LONGEST_CHECKPOINT or "\0" in text or without_known_secrets(text) != text
            for text in checkpoints
        ),
        "has wrong ids": not all(map(_ID.fullmatch, ids)) or (bool(ids) and not routine.sources),
        "has a wrong count or cost": product.attempts not in (0, 1)
        or not 0 <= product.items < 1 << 31
        or not 0 <= (product.cost or 0) < math.inf,
    }
    return next((fault for fault, is_there in faults.items() if is_there), None)


def _note(text: str) -> str:
    return one_line(printable(text.partition(QUOTE)[0][: 4 * _LONGEST_NOTE]), _LONGEST_NOTE)


def _refused(fault: str) -> ArtifactError:
    return ArtifactError(f"What its job left {fault}, so it was refused", "Read that job's log.")
