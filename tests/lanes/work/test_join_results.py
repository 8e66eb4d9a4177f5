"""Which lanes' results make several findings one, and how a maintainer undoes that."""

from dataclasses import replace

import pytest

from routines.patrol.apply_plan import record_results
from state.config.project import Config
from state.models.receipt import Receipt, patch_digest
from state.models.work import Culprit, ExistingFix, LaneResult
from tests.triage.findings.builders import (
    DAY,
    NOW,
    PORT,
    SLUG,
    changed,
    ci,
    commands,
    draft,
    failure,
    issue,
    job,
    listed,
    morning,
    red,
    run,
    with_draft,
)
from triage.plan.peers import in_groups, with_peers
from triage.plan.planner import PlanLimits, make_plan

AGENT = Config(agent={"command": "fix"})
THIRD = "tests/test_cart.py::test_total"
FAILING = job(SLUG, failure(PORT, "assert '80' == 80"), failure(THIRD, "assert None"))
RED = red(FAILING)
CULPRIT = Culprit(commit="c" * 40, subject="Tidy")
STALLED = LaneResult(base="base", reproduced="fails", culprit=CULPRIT, stop="stalled")
SKIPPED = LaneResult(base="base", stop="deferred")


def planned(stored, lanes=2):
    return with_peers(make_plan(stored.ledger, stored.issues, AGENT, PlanLimits(lanes, 5), NOW))


A, B, C = (finding.id for finding in planned(RED).ledger.live)


def patched(patch=b"one", verdict="proven", **changes):
    facts = {"checks": (), "base": "base", "confined": True, "platform": "Linux"}
    receipt = Receipt(verdict=verdict, patch_digest=patch_digest(patch), **facts)
    return STALLED.with_patch(patch, receipt).but(stop="done", **changes)


def fixed_by(name, patch=b"one", **changes):
    return SKIPPED.but(fixed_by=ExistingFix(finding=name, patch_digest=patch_digest(patch), **changes))


def worked(*results, stored=RED):
    plan = planned(stored, len(results))
    orders = [order for order in plan.orders if order.finding.work.due]
    by_id = {order.finding.id: result for order, result in zip(orders, results, strict=True)}
    return replace(stored, ledger=record_results(plan.ledger, orders, by_id, AGENT, NOW, hosted=True)[0])


def members(stored):
    return {finding.id: {member.id for member in finding.joined} for finding in stored.ledger.live}


ALL_ONE, TWO_OF_THREE, SEPARATE = {A: {B, C}}, {A: {B}, C: set()}, {A: set(), B: set(), C: set()}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (patched(also_fixes=(B, C)), SKIPPED, ALL_ONE),
        (patched(), fixed_by(A), TWO_OF_THREE),
        (patched(), fixed_by(A, also_fixes=(C,)), ALL_ONE),
        (patched(), fixed_by(A, b"a patch that was refused"), SEPARATE),
        (patched(), SKIPPED.but(fixed_by=ExistingFix(pull=99, patch_digest="")), SEPARATE),
        (patched(), patched(), TWO_OF_THREE),
        (patched(shares_culprit=(B, C)), patched(b"two"), SEPARATE),
        (patched(shares_culprit=(B, C)), STALLED, SEPARATE),
        (patched(), patched(b"both", also_fixes=(A,)), {B: {A}, C: set()}),
        (patched(), patched(b"both", "suspect", also_fixes=(A,)), SEPARATE),
        (patched(also_fixes=(C,)), patched(b"not the third", also_fixes=(A,)), {A: {C}, B: set()}),
        (STALLED.but(shares_culprit=(B, C)), SKIPPED, ALL_ONE),
        (STALLED.but(shares_culprit=(B,)), patched(), SEPARATE),
        (STALLED.but(shares_culprit=(B, C), culprit=None), SKIPPED, SEPARATE),
        (STALLED, STALLED, TWO_OF_THREE),
        (STALLED, STALLED.but(culprit=CULPRIT.but(commit="d" * 40)), SEPARATE),
    ],
)
def test_a_patch_joins_what_it_fixes_and_a_culprit_joins_what_has_no_patch(first, second, expected):
    stored = worked(first, second)
    assert members(stored) == expected
    assert sorted(test for f in stored.ledger.live for test in f.problem.tests) == sorted([SLUG, PORT, THIRD])
    assert stored.ledger.lanes_to_clean == ()


@pytest.mark.parametrize("decided", [{"state": "snoozed"}, {"state": "ignored"}, {"flaky": "it passed on a retry"}])
def test_what_is_flaky_or_was_decided_on_is_not_taken_in(decided):
    stored = changed(RED, RED.ledger.finding(C), **decided)
    assert members(worked(patched(also_fixes=(B, C)), SKIPPED, stored=stored)) == TWO_OF_THREE


@pytest.mark.parametrize("state", ["awaiting-review", "vetoed"])
def test_a_later_finding_joins_the_draft_that_fixes_it_and_its_veto(state):
    pr_state = "closed" if state == "vetoed" else "open"
    stored = with_draft(RED, RED.ledger.finding(A), state, has_patch=True, pr_state=pr_state)
    stored = worked(fixed_by(A), stored=stored)
    assert (members(stored), stored.ledger.finding(B).state) == (TWO_OF_THREE, state)


def test_a_hand_over_that_a_patch_fixes_is_closed():
    stored = worked(patched(also_fixes=(A,)), stored=with_draft(RED, RED.ledger.finding(A)))
    assert (members(stored)[B], [over.lane.pr for over in stored.ledger.lanes_to_clean]) == ({A}, [7])


def test_reading_the_same_failures_again_changes_nothing_that_would_be_paid_for():
    joined = worked(STALLED.but(shares_culprit=(C, B)), SKIPPED)
    (before,), (after,) = joined.ledger.live, morning(joined, ci(run(2, FAILING))).ledger.live
    for fact in ("signature", "title", "tests"):
        assert getattr(after.problem, fact) == getattr(before.problem, fact)


@pytest.mark.parametrize(("name", "expected"), [(A, SEPARATE), (C, TWO_OF_THREE)])
def test_split_undoes_it_and_no_result_or_marker_joins_them_again(name, expected):
    joined = with_draft(worked(patched(also_fixes=(B, C)), SKIPPED), has_patch=True)
    marker = {"aliases": joined.ledger.finding(A).aliases, "bundle": True}
    split = morning(morning(joined, commands(f"split {name}")), ci(run(1, FAILING)), draft(A, marker=marker))
    assert members(split) == expected
    assert members(worked(fixed_by(A), stored=split)) == expected
    assert members(worked(patched(), stored=split)) == expected


def test_split_gives_a_finding_its_issue_back():
    reports = listed(issue(4, body=f"{SLUG} fails on main"), issue(5, body=f"{PORT} fails on main"))
    both = job(SLUG, PORT)
    joined = worked(patched(also_fixes=("5",)), SKIPPED, stored=morning(None, ci(run(1, both)), reports))
    assert [(finding.id, finding.issues) for finding in joined.ledger.live] == [("4", [4, 5])]
    split = morning(morning(joined, commands("split 5"), reports), ci(run(1, both)), reports)
    found = {finding.id: (finding.issues, finding.problem.tests) for finding in split.ledger.live}
    assert found == {"4": ([4], (SLUG,)), "5": ([5], (PORT,))}


def test_they_are_one_for_this_episode_only():
    joined = worked(patched(also_fixes=(B, C)), SKIPPED)
    passed = morning(joined, ci(run(2, job(passed=(SLUG, PORT, THIRD)))))
    assert (passed.ledger.live, members(morning(passed, ci(run(3, FAILING))))) == ([], SEPARATE)


def test_a_drafts_marker_keeps_them_one_when_the_ledger_is_lost():
    marker = {"aliases": worked(patched(also_fixes=(B, C)), SKIPPED).ledger.finding(A).aliases, "bundle": True}
    (finding,) = morning(None, ci(run(1, FAILING)), draft(A, "closed", marker)).ledger.live
    assert (finding.id, finding.state, len(finding.problem.tests)) == (A, "vetoed", 3)


def test_lanes_take_turns_only_if_an_agent_is_paid_and_one_commit_could_have_broken_both():
    def groups(stored, config=AGENT):
        return sorted(map(len, in_groups(planned(stored, 3).orders, config)))

    third = RED.ledger.finding(C)
    later = changed(RED, third, problem=third.problem.but(last_green_at=NOW + DAY, since=NOW + 2 * DAY))
    assert (groups(RED), groups(later), groups(RED, Config())) == ([3], [1, 2], [1, 1, 1])
