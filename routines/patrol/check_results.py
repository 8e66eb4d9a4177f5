"""Check the lanes' artifacts before they are published. The jobs that wrote them ran the repository's code."""

from pathlib import Path

from gateways.message import Message, edit_keeping_positions, quoting
from lanes.core.context import RepoContext
from lanes.verifier.inspection import BadPatchError, forbidden, read_patch
from routines.core.job_files import ForgeryError
from routines.patrol.handoff import RESULT_FILE, VERDICT_FILE, Handoff, SealedVerdict, read_file
from state.markup import one_line
from state.models.receipt import Receipt, patch_digest
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder

_MOST_ATTEMPTS, _MOST_FILES = 30, 50


def read_lane_result(repo: RepoContext, handoff: Handoff, order: LaneOrder, artifacts: Path, seal: str) -> LaneResult:
    """Read a lane's result. Its finding, branch and base come from the plan, and its verdict from the verify job."""
    name = order.finding.id
    lost = LaneResult(base=handoff.base, stop="deferred", abandoned=True)
    try:
        result = read_file(artifacts / f"result-{name}" / RESULT_FILE, LaneResult)
    except ForgeryError as error:
        why = quoting(f"Finding {name}: refused its result", str(error))
        return lost.but(note="Its result was refused.", error=why)
    if result is None:
        why = Message(f"Finding {name}: its work job ended without a result.")
        return lost.but(note="Its job died.", error=why)
    result = result.but(
        base=handoff.base,
        receipt=None,
        attempts=result.attempts[:_MOST_ATTEMPTS],
        files={path[:300]: blob[:64] for path, blob in list(result.files.items())[:_MOST_FILES]},
        error=edit_keeping_positions(result.error, one_line, 600),
        note=edit_keeping_positions(result.note, one_line, 600),
    )
    if not result.patch_base64:
        return result
    without_patch = result.but(patch_base64="")
    try:
        verdict = read_file(artifacts / f"verdict-{name}" / VERDICT_FILE, SealedVerdict)
        receipt = _receipt_for(repo, handoff, name, result, verdict, seal)
    except (ForgeryError, BadPatchError, ValueError) as error:
        note = quoting("Its patch was refused", str(error))
        return without_patch.but(stop="deferred", note=note, error=Message(f"Finding {name}: ") + note)
    if receipt.verdict == "rejected":
        note = quoting("The verify job rejected its patch", receipt.objections[-1].detail)
        return without_patch.but(stop="stalled", note=note)
    return result.but(receipt=receipt, stop="done")


def _receipt_for(
    repo: RepoContext, handoff: Handoff, name: str, result: LaneResult, verdict: SealedVerdict | None, seal: str
) -> Receipt:
    if verdict is None:
        raise ForgeryError("no verify job judged it")
    if not verdict.is_genuine(seal, handoff.record.run_id, name):
        raise ForgeryError("its verdict was not written by this run's verify job")
    if verdict.receipt is None:
        raise ForgeryError(verdict.note or "the verify job saw no patch")
    if (verdict.receipt.base, verdict.receipt.patch_digest) != (handoff.base, patch_digest(result.patch)):
        raise ForgeryError("its verdict is for another patch or base")
    if verdict.receipt.verdict != "rejected":
        for objection in forbidden(read_patch(repo.repository.git, handoff.base, result.patch), repo.config):
            raise ForgeryError(objection.detail)
    return verdict.receipt
