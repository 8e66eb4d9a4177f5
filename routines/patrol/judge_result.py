"""Verify what a work job says that it fixed, on a runner that its agent never touched."""

from collections.abc import Mapping

from lanes.core.context import RepoContext
from lanes.flaky.lane import study_flaky_test
from lanes.work.choose_check import choose_check
from lanes.work.existing_fixes import confirm_existing_fix
from lanes.work.peer_failures import verify_on_peers
from lanes.work.reproduce import target_of
from routines.patrol.handoff import SealedVerdict
from state.models.work import LaneResult
from triage.plan.planner import LaneOrder


def judge_result(
    repo: RepoContext, order: LaneOrder, base: str, result: LaneResult, accepted: Mapping[str, LaneResult]
) -> SealedVerdict:
    """Judge a result's patch, or the existing one that it names. `accepted` has this job's earlier patches."""
    target, deadline = target_of(repo, order.finding), repo.repository.git.deadline
    if order.finding.work.flaky_test:
        # The experiments are made again, since a command that the work job names could prove anything.
        with study_flaky_test(repo, order.finding, base, deadline) as studied:
            if not studied.can_judge_a_patch:
                return SealedVerdict(note=f"the verify job has no failure to judge it by. {studied.diagnosis.summary}")
            return SealedVerdict(receipt=studied.verifier.verify(result.patch))
    with choose_check(repo, order.finding, target, base, deadline) as chosen:
        if result.fixed_by and not result.patch_base64:
            fix = confirm_existing_fix(repo, order, chosen.verifier, result.fixed_by, accepted)
            return SealedVerdict(fixed_by=fix, note="" if fix else "the patch that it names does not fix it here")
        receipt = chosen.verifier.verify(result.patch)
        receipt, also_fixes = verify_on_peers(chosen.verifier, result.patch, receipt, order.peers)
        return SealedVerdict(receipt=receipt, also_fixes=also_fixes)
