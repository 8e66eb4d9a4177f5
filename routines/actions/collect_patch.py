"""Check a routine's patch before it is queued. Its base is the opening job's word, and its verdict the verifier's."""

import json

from gateways.message import Message
from lanes.verifier.inspection import BadPatchError
from routines.actions.artifact import PATCH_FILE, RECEIPT_FILE, RECEIPTS_FILE, Artifact, name_in_artifact
from routines.actions.layout import REGENERATE
from routines.draft.judge import RefusedPatchError, allowed_patch, why_rejected
from routines.runner.context import RoutineContext
from routines.runner.inputs import RunResult
from state.models.message_field import from_job_json
from state.models.receipt import Receipt
from state.models.routine_patch import RoutinePatch
from state.models.run_record import PendingArtifact, RunRecord

_SECONDS = 300
_NO_VERDICT = f"No job verified its patch. Read the log of its `verify` job. Is there none? {REGENERATE}"


def with_verified_patch(
    context: RoutineContext, run: RunRecord, result: RunResult, files: Artifact, pending: PendingArtifact
) -> tuple[RunResult, bytes | None]:
    """Return a `done` result with its verdict and its patch, or else the result as failed."""
    if result.patch is None or result.patch.base != pending.base:
        return _failed(result, Message("Its job left no patch for the commit that it was given. Read its log.")), None
    if pending.receipt_digest is None:
        return _failed(result, Message(_NO_VERDICT)), None
    digest = result.patch.digest
    patch = files.read(name_in_artifact(run, PATCH_FILE), digest)
    try:
        name = name_in_artifact(run, RECEIPT_FILE)
        receipt_digest = str(json.loads(files.read(RECEIPTS_FILE, pending.receipt_digest))[name])
        receipt = from_job_json(Receipt, files.read(name, receipt_digest))
    except (ValueError, LookupError, TypeError, RecursionError):
        return _failed(result, Message(_NO_VERDICT)), None
    if (receipt.base, receipt.patch_digest) != (pending.base, digest) or receipt.verdict == "proven":
        return _failed(result, Message("Its receipt is for another patch or base. Run it again.")), None
    if why := why_rejected(receipt):
        return _failed(result, why), None
    hosting = context.hosting(_SECONDS)
    assert hosting is not None
    hosting.remote.fetch(pending.base)
    try:
        # Any other form could show a person who approves it something else than git applies.
        if allowed_patch(context.workspace.within(_SECONDS), pending.base, patch).patch != patch:
            raise RefusedPatchError("Its patch is not in the form that its job writes", "Read that job's log.")
    except (RefusedPatchError, BadPatchError) as error:
        return _failed(result, error.message), None
    made = RoutinePatch(base=pending.base, digest=digest, verdict=receipt.verdict, receipt_digest=receipt_digest)
    return result.but(patch=made), patch


def _failed(result: RunResult, why: str) -> RunResult:
    return result.but(status="failed", reason=why, errors=(*result.errors, why), patch=None)
