"""Read a run's patch and its receipt, from the outbox or from its artifact."""

from pathlib import Path

from gateways.errors import DawnpatrolError
from routines.actions.artifact import MOST_BYTES, PATCH_FILE, RECEIPT_FILE, Artifact, name_in_artifact
from routines.core.job_files import read_checked
from routines.runner.context import RoutineContext
from state.models.message_field import from_job_json
from state.models.receipt import Receipt
from state.models.run_record import RunRecord


def patch_and_receipt(context: RoutineContext, run: RunRecord) -> tuple[bytes, Receipt]:
    """Return the very bytes that were verified, or raise if they are gone or altered."""
    assert run.patch is not None
    if run.artifact and (hosting := context.hosting()):
        files = Artifact(hosting.github, run.artifact)
        patch = files.read(name_in_artifact(run, PATCH_FILE), run.patch.digest)
        receipt = files.read(name_in_artifact(run, RECEIPT_FILE), run.patch.receipt_digest or "")
    else:
        patch = _read(run, context.local.outbox.patch_of(run), run.patch.digest)
        receipt = _read(run, context.local.outbox.receipt_of(run), run.patch.receipt_digest)
    return patch, from_job_json(Receipt, receipt)


def _read(run: RunRecord, path: Path, digest: str | None) -> bytes:
    if not path.exists():
        raise DawnpatrolError("Its patch is not on this machine", "Do this where it was made.")
    remedy = f"Undo the edit, or drop it: dawnpatrol approve {run.run_id} --reject"
    return read_checked(path, digest, MOST_BYTES, DawnpatrolError(f"{path.name} was edited after the run", remedy))
