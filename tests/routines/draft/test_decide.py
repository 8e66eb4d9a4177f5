"""What people have done to a routine's branch and pull requests, one fact at a time."""

from datetime import UTC, datetime, timedelta

import pytest

from routines.draft.decide import RoutineBranch, RoutinePull, branch_to_use, reason_to_stop
from routines.draft.needless import awaiting_with_same_patch
from routines.draft.send import later_patch
from state.models.approval import ApprovalRequest, ApprovalScope
from state.models.delivery import Delivery
from state.models.routine_patch import RoutinePatch
from state.models.routine_state import RoutineState
from state.models.run_record import RunRecord

NOW, HOUR = datetime(2026, 5, 1, tzinfo=UTC), timedelta(hours=1)
SECOND = RoutineBranch("b.2", pulls=(RoutinePull(8, "", "open"),))


def branches(*pulls, is_persons=False):
    first = RoutineBranch("b", "head", is_persons, tuple(RoutinePull(7, "url", **pull) for pull in pulls))
    return [first, RoutineBranch("b.2")] if pulls else [first]


@pytest.mark.parametrize(
    ("found", "state", "words"),
    [
        (branches({"state": "closed", "change": "same"}), "void", "Reopen it"),
        (branches({"state": "closed", "change": "same"}, {"state": "open"}), "void", "Reopen it"),
        (branches({"state": "closed", "change": "same"}, is_persons=True), "void", "Reopen it"),
        (branches({"state": "merged", "change": "same", "merged_at": NOW + HOUR}), "delivered", "was merged"),
        (branches({"state": "open"}, is_persons=True), "void", "go on when PR 7 ends"),
        (branches(is_persons=True), "void", "Delete the branch"),
        (branches({"state": "open", "is_draft": False}), "void", "taken over PR 7"),
    ],
)
def test_a_person_outranks_it(found, state, words):
    outcome = reason_to_stop(found, "same", NOW)
    assert (outcome.state, words in outcome.note) == (state, True)


@pytest.mark.parametrize(
    ("found", "name"),
    [
        (branches(), "b"),
        (branches({"state": "open"}), "b"),
        (branches({"state": "closed", "change": "other"}), "b.2"),
        (branches({"state": "merged", "change": "same", "merged_at": NOW - HOUR}), "b"),
        (branches({"state": "merged"}, is_persons=True), "b.2"),
        ([branches({"state": "merged"})[0], SECOND], "b.2"),
        ([branches({"state": "open"})[0], SECOND], "b.2"),
        ([branches({"state": "open", "change": "same"})[0], SECOND], "b"),
    ],
)
def test_otherwise_it_goes_on(found, name):
    assert (reason_to_stop(found, "same", NOW), branch_to_use(found, "same").name) == (None, name)


def run(run_id, state="pending", **changes):
    delivery = Delivery(key=run_id, carries="output", label="pull_request", fingerprint="", home="", state=state)
    patch = RoutinePatch(base="a" * 40, digest="b" * 64)
    return RunRecord(run_id=run_id, routine="bump", started_at=NOW, patch=patch, deliveries=(delivery,)).but(**changes)


@pytest.mark.parametrize(
    ("later", "takes_its_place"),
    [
        (run("2"), True),
        (run("2", "delivered", subject="Reworded"), True),
        (run("2", "void"), False),
        (run("2", deliveries=()), False),
        (run("2", routine="docs"), False),
        (run("2", job="j", subject="acme"), False),
    ],
)
def test_an_old_patch_never_replaces_a_newer_one(later, takes_its_place):
    state = RoutineState(runs=(run("1"), later))
    assert (later_patch(state, run("1")) == later, later_patch(state, later)) == (takes_its_place, None)


@pytest.mark.parametrize(
    ("changes", "is_found"),
    [
        ({}, True),
        ({"patch": RoutinePatch(base="c" * 40, digest="b" * 64)}, True),
        ({"patch": RoutinePatch(base="a" * 40, digest="c" * 64)}, False),
        ({"withdrawn": "It was rejected."}, False),
        ({"home": "another clone"}, False),
        ({"job": "j"}, False),
    ],
)
def test_a_patch_that_awaits_approval_is_not_offered_twice(changes, is_found):
    scope = ApprovalScope(routine="bump", stage="bump", mode="", subject="", digest="d", recipients=())
    request = ApprovalRequest(scope=scope, requested_at=NOW)
    earlier = run("1", status="awaiting-approval", digest="d", approval_request=request).but(**changes)
    assert awaiting_with_same_patch(RoutineState(runs=(earlier,)), run("2")) == (earlier if is_found else None)
