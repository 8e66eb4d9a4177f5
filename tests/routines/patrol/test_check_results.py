"""A work job's word joins or claims nothing that the plan and the verify job do not bear out."""

import pytest

from routines.patrol.check_results import read_lane_result
from routines.patrol.handoff import Handoff, SealedVerdict, write_file
from state.models.cause import MovedPackage, RootCause
from state.models.peers import Peer
from state.models.run_record import TRIAGE, RunRecord
from state.models.work import ExistingFix, LaneResult
from tests.triage.plan.builders import NOW, red
from triage.plan.planner import LaneOrder

ORDERS = (LaneOrder(finding=red("f1")), LaneOrder(finding=red("f2"), peers=(Peer(id="f1"),)))
RECORD = RunRecord(run_id="run", routine=TRIAGE, started_at=NOW)
HANDOFF = Handoff(record=RECORD, base="base", default_branch="main", orders=ORDERS, dollars=1, follows={"f2": "f1"})
FIX = ExistingFix(pull=30, patch_digest="digest")


def second_lanes_result(folder, verdict=None, **said):
    write_file(folder / "result-f1/f2-result.json", LaneResult(base="base", stop="deferred", **said))
    if verdict:
        write_file(folder / "verdict-f1/f2-verdict.json", verdict)
    return read_lane_result(None, HANDOFF, ORDERS[1], folder, "seal")


@pytest.mark.parametrize(
    ("verdict", "believed"),
    [
        (SealedVerdict(fixed_by=FIX).signed("seal", "run", "f2"), FIX),
        (SealedVerdict(fixed_by=FIX).signed("seal", "run", "f1"), None),
        (SealedVerdict(fixed_by=FIX).signed("a guess", "run", "f2"), None),
        (SealedVerdict(note="it does not fix it here").signed("seal", "run", "f2"), None),
        (None, None),
    ],
)
def test_only_the_verify_job_can_say_that_an_existing_patch_fixes_it(tmp_path, verdict, believed):
    result = second_lanes_result(tmp_path, verdict, fixed_by=FIX.but(also_fixes=("f1",)))
    assert (result.fixed_by, bool(result.error)) == (believed, believed is None)


def test_a_result_names_only_the_peers_that_the_plan_gave_it(tmp_path):
    result = second_lanes_result(tmp_path, also_fixes=("f1",), shares_culprit=("f1", "f9"))
    assert (result.also_fixes, result.shares_culprit) == ((), ("f1",))


PACKAGE = MovedPackage(name="@scope/url", before="1.0.0", after="2.0.0-rc.1", registry="npm")
CAUSE = RootCause(kind="dependency", summary="It moved.", proven=True, packages=(PACKAGE,))


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        (CAUSE, CAUSE),
        (CAUSE.but(summary="It\nmoved.", commit="a" * 40), CAUSE),
        (CAUSE.but(kind="commit", commit="a" * 40), None),
        (CAUSE.but(packages=(PACKAGE.but(name="--registry=x"),)), None),
        (CAUSE.but(packages=(PACKAGE.but(first_bad="1\nFixes #1"),)), None),
        (CAUSE.but(packages=(PACKAGE.but(registry="@team"),)), None),
    ],
)
def test_a_cause_is_kept_only_as_well_formed_words(tmp_path, said, kept):
    result = second_lanes_result(tmp_path, cause=said)
    assert (result.cause, result.receipt) == (kept, None)
