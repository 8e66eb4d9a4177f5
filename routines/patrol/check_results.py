"""Check the lanes' artifacts before they are published. The jobs that wrote them ran the repository's code."""

from pathlib import Path

from gateways.message import Message, edit_keeping_positions, quoting
from lanes.core.context import RepoContext
from lanes.verifier.inspection import BadPatchError, forbidden, read_patch
from routines.core.job_files import ForgeryError
from routines.patrol.handoff import RESULT_FILE, VERDICT_FILE, Handoff, SealedVerdict, read_file
from state.markup import one_line
from state.models.cause import RootCause
from state.models.receipt import Receipt, patch_digest
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder
from triage.readers.versions.forms import is_well_formed

_MOST_ATTEMPTS, _MOST_FILES = 30, 50


def read_lane_result(repo: RepoContext, handoff: Handoff, order: LaneOrder, artifacts: Path, seal: str) -> LaneResult:
    """Read a lane's result. Its finding, branch and base come from the plan, and its verdict from the verify job."""
    name, job = order.finding.id, handoff.job_of(order.finding.id)
    lost = LaneResult(base=handoff.base, stop="deferred", abandoned=True)
    try:
        result = read_file(artifacts / f"result-{job}" / handoff.file_of(name, RESULT_FILE), LaneResult)
    except ForgeryError as error:
        why = quoting(f"Finding {name}: refused its result", str(error))
        return lost.but(note="Its result was refused.", error=why)
    if result is None:
        why = Message(f"Finding {name}: its work job ended without a result.")
        return lost.but(note="Its job died.", error=why)
    summary, origin = result.summary, result.origin
    names_a_fix, peers = result.fixed_by is not None, {peer.id for peer in order.peers}
    result = result.but(
        base=handoff.base,
        receipt=None,
        also_fixes=(),
        fixed_by=None,
        shares_culprit=tuple(sorted(peers.intersection(result.shares_culprit))),
        attempts=result.attempts[:_MOST_ATTEMPTS],
        files={path[:300]: blob[:64] for path, blob in list(result.files.items())[:_MOST_FILES]},
        error=edit_keeping_positions(result.error, one_line, 600),
        note=edit_keeping_positions(result.note, one_line, 600),
        summary=summary and summary.but(subject=one_line(summary.subject), cause=one_line(summary.cause, 2000)),
        origin=origin and origin.but(name=one_line(origin.name)),
        cause=result.cause and _as_plain_text(result.cause),
    )
    if not (result.patch_base64 or names_a_fix):
        return result
    without_patch = result.but(patch_base64="")
    try:
        verdict = _genuine_verdict(handoff, name, artifacts, seal)
        if verdict.fixed_by and not result.patch_base64:
            return result.but(fixed_by=verdict.fixed_by, stop="deferred")
        receipt = _receipt_for(repo, handoff, result, verdict)
    except (ForgeryError, BadPatchError, ValueError) as error:
        note = quoting("Its patch was refused", str(error))
        return without_patch.but(stop="deferred", note=note, error=Message(f"Finding {name}: ") + note)
    if receipt.verdict == "rejected":
        note = quoting("The verify job rejected its patch", receipt.objections[-1].detail)
        return without_patch.but(stop="stalled", note=note)
    return result.but(receipt=receipt, also_fixes=verdict.also_fixes, stop="done")


def _as_plain_text(cause: RootCause) -> RootCause | None:
    """Keep a cause as words to show. A commit is blamed only through `culprit`."""
    if cause.kind == "commit":
        return None
    for each in cause.packages:
        versions = (version for version in (each.before, each.after, each.first_bad) if version is not None)
        if each.registry not in ("pypi", "npm") or not is_well_formed(each.registry, each.name, *versions):
            return None
    polluter = cause.polluter and one_line(cause.polluter, 1000)
    return cause.but(summary=one_line(cause.summary, 600), commit=None, polluter=polluter)


def _genuine_verdict(handoff: Handoff, name: str, artifacts: Path, seal: str) -> SealedVerdict:
    path = artifacts / f"verdict-{handoff.job_of(name)}" / handoff.file_of(name, VERDICT_FILE)
    verdict = read_file(path, SealedVerdict)
    if verdict is None:
        raise ForgeryError("no verify job judged it")
    if not verdict.is_genuine(seal, handoff.record.run_id, name):
        raise ForgeryError("its verdict was not written by this run's verify job")
    return verdict


def _receipt_for(repo: RepoContext, handoff: Handoff, result: LaneResult, verdict: SealedVerdict) -> Receipt:
    if verdict.receipt is None:
        raise ForgeryError(verdict.note or "the verify job saw no patch")
    if (verdict.receipt.base, verdict.receipt.patch_digest) != (handoff.base, patch_digest(result.patch)):
        raise ForgeryError("its verdict is for another patch or base")
    if verdict.receipt.verdict != "rejected":
        for objection in forbidden(read_patch(repo.repository.git, handoff.base, result.patch), repo.config):
            raise ForgeryError(objection.detail)
    return verdict.receipt
