"""The plan for findings that have a lane, or had one."""

import pytest

from state.models.work import LaneGrant, Work
from tests.triage.plan.builders import (
    AGENT,
    DAY,
    DEFAULTS,
    FIXER,
    NOW,
    issue,
    lane,
    links,
    only_finding,
    plan,
    problem,
    red,
    reported,
    spend,
)
from triage.plan.eligibility import evidence_digest

SAME, CHANGED = Work(evidence=evidence_digest(red(), [], AGENT)), Work(evidence="older")
DEFERRED, REQUESTED = SAME.but(deferred=True), SAME.but(requested=True)


def drafted(work=SAME, **changes):
    return red(**{"state": "awaiting-review", "lane": lane(), "work": work} | changes)


def unfinished(work=SAME):
    return drafted(work, state="working", lane=lane(finished=False))


def action(finding, config=AGENT, **facts):
    """Say what is ordered, and for which round."""
    orders = plan(finding, config=config, **facts).orders
    return [("resume" if order.resumed else "work", order.finding.work.round) for order in orders]


@pytest.mark.parametrize(
    ("before", "its_lane", "after"),
    [
        ("working", lane(), "awaiting-review"),
        ("inbox", lane(), "awaiting-review"),
        ("inbox", lane(finished=False), "working"),
        ("working", None, "inbox"),
        ("awaiting-review", None, "inbox"),
        ("claimed", lane(), "awaiting-review"),
        ("claimed", lane(pr_state="closed"), "vetoed"),
        ("stalled", lane(pr_state="closed"), "stalled"),
        ("awaiting-review", lane(taken_over=True), "claimed"),
        ("ignored", lane(taken_over=True), "ignored"),
    ],
)
def test_the_state_follows_the_lane(before, its_lane, after):
    assert only_finding(plan(red(state=before, lane=its_lane), new_lanes=0)).state == after


def test_a_claim_that_changes_hands_changes_the_note_and_not_the_time():
    claimed = red(state="claimed", note="assigned to ann", links=links(1))
    finding = only_finding(plan(claimed, issues=[issue(assignees=["bob"])]))
    assert (finding.state, finding.note, finding.changed_at) == ("claimed", "assigned to bob", NOW - DAY)


def test_with_nothing_new_a_later_plan_orders_and_changes_nothing():
    first = plan(drafted(), config=AGENT)
    later = plan(*first.ledger.findings, config=AGENT, now=NOW + 9 * DAY)
    assert (first.orders, later) == ((), first)


def test_an_unfinished_lane_is_resumed_without_a_free_place_but_not_by_a_blind_run():
    assert action(unfinished(), new_lanes=0) == [("resume", 0)]
    assert action(unfinished(), blind=True) == []
    assert len(plan(unfinished(), red("f2"), new_lanes=1).orders) == 2


@pytest.mark.parametrize(("due", "grant"), [(True, LaneGrant(attempts=5, dollars=2)), (False, LaneGrant())])
def test_a_resumed_lane_gets_a_grant_only_if_its_work_is_still_due(due, grant):
    (order,) = plan(unfinished(SAME.but(due=due)), config=AGENT).orders
    assert order.grant == grant


def test_a_retry_starts_an_unfinished_lane_afresh_if_there_is_a_place():
    assert action(unfinished(REQUESTED)) == [("work", 1)]
    assert action(unfinished(REQUESTED), new_lanes=0) == [("resume", 0)]


@pytest.mark.parametrize("state", ["awaiting-review", "stalled"])
@pytest.mark.parametrize(
    ("work", "next_round"), [(CHANGED, 1), (SAME.but(files_changed=True), 1), (REQUESTED, 1), (DEFERRED, 0)]
)
def test_new_evidence_or_a_retry_starts_a_round_and_deferred_work_goes_on_in_its_own(state, work, next_round):
    result = plan(drafted(work, state=state), red("f2"), config=AGENT, new_lanes=1)
    (order,) = result.orders
    assert (order.finding.state, order.finding.lane, order.resumed) == ("working", lane(finished=False), False)
    assert order.finding.work == SAME.but(due=True, round=next_round, deferred=work.deferred)
    assert result.ledger.lane_starts == ()


@pytest.mark.parametrize(
    ("changes", "facts"),
    [
        ({}, {"new_lanes": 0}),
        ({}, {"only": "another"}),
        ({}, {"blind": True}),
        ({"lane": lane(pr_state="merged")}, {}),
        ({"lane": lane(taken_over=True)}, {}),
        ({"state": "vetoed"}, {}),
        ({"state": "snoozed"}, {}),
    ],
)
def test_what_keeps_a_lane_with_new_evidence_from_being_worked(changes, facts):
    assert action(drafted(CHANGED, **changes), **facts) == []


@pytest.mark.parametrize(("author", "expected"), [("writer", [("work", 1)]), ("stranger", [])])
def test_a_report_is_worked_again_only_from_trusted_text(author, expected):
    assert action(reported(state="stalled", lane=lane(), work=REQUESTED), issues=[issue(author=author)]) == expected


def test_a_lane_waits_for_the_days_budget_but_is_ordered_once_its_own_is_gone_so_that_it_can_stall():
    assert action(drafted(DEFERRED), spending=[spend(attempts=15)]) == []
    assert action(drafted(DEFERRED), dollars=0) == []
    assert action(drafted(CHANGED), FIXER, dollars=0) == [("work", 1)]
    (order,) = plan(drafted(DEFERRED), config=AGENT, spending=[spend("f1", attempts=5)]).orders
    assert (order.grant.attempts, order.grant.is_final) == (0, True)


def test_a_round_that_waits_for_budget_is_not_counted_and_its_retry_is_kept():
    assert only_finding(plan(drafted(REQUESTED), config=AGENT, dollars=0)).work == REQUESTED


def test_naming_a_lane_works_it_again_unless_it_has_a_patch_or_there_is_no_fixer():
    assert action(drafted(), only="f1") == [("work", 1)]
    assert action(drafted(lane=lane(has_patch=True)), only="f1") == [("resume", 0)]
    assert action(drafted(), DEFAULTS, only="f1") == [("resume", 0)]


def test_a_draft_that_github_refused_is_tried_again():
    assert action(drafted(lane=lane(pr=None, pr_state=None, pr_refused="No drafts."))) == [("resume", 0)]


def test_a_lane_rebuilt_from_its_marker_is_paid_for_again_only_after_a_change():
    first = plan(drafted(Work()), config=AGENT)
    assert first.orders == ()
    assert action(only_finding(first).but(problem=problem(signature="another way"))) == [("work", 1)]
