"""The plan for findings that have no lane yet."""

import pytest

from state.config.project import Config
from state.models.finding import Lane
from state.models.work import LaneGrant, Work
from tests.triage.plan.builders import (
    AGENT,
    CLAUDE,
    DAY,
    DEFAULTS,
    HOUR,
    NOW,
    issue,
    job,
    lane,
    ledger,
    links,
    only_finding,
    ordered,
    plan,
    problem,
    pull,
    red,
    reported,
)
from triage.plan.planner import explain_again

THREE = red("a"), red("b"), red("c")


def test_a_failure_gets_a_lane_and_the_ledger_says_so():
    result = plan(red())
    (order,), finding = result.orders, only_finding(result)
    assert (finding.state, finding.changed_at, finding.lane) == ("working", NOW, Lane(branch="triage/finding-f1"))
    assert (finding.work.due, finding.work.round, finding.title) == (True, 0, "test_a fails")
    assert (order.finding, order.resumed, order.grant, order.reservation) == (finding, False, LaneGrant(), None)
    assert (result.ledger.lane_starts, result.ledger.spending) == ((NOW,), ())


def test_the_branch_has_the_configured_prefix_and_the_episode():
    assert only_finding(plan(red(episode=2), config=Config(branch_prefix="bot/"))).lane.branch == "bot/finding-f1-2"


def test_lanes_go_to_the_top_of_the_ranking_and_ended_findings_come_last():
    ended, wide = red("0", state="passed"), red("z", problem=problem(job(), job("b")))
    result = plan(ended, *THREE, wide, new_lanes=2)
    assert ordered(result) == ["z", "a"]
    *_, waiting, _, last = result.ledger.findings
    assert (waiting.id, waiting.state, waiting.lane, last) == ("b", "inbox", None, ended)
    assert waiting.why.endswith("; waits for a free lane")


def test_a_finding_that_must_wait_says_why_and_takes_no_place():
    result = plan(reported(1), reported(2), issues=[issue(1), issue(2, from_file=True)], new_lanes=1)
    assert (ordered(result), result.ledger.finding("1").why) == (["2"], "bug; waits for a go-ahead")


@pytest.mark.parametrize("state", ["vetoed", "snoozed", "ignored", "stalled", "passed", "gone"])
def test_a_blocked_or_ended_finding_gets_none_even_when_it_is_named(state):
    result = plan(red(state=state), only="f1")
    assert (result.orders, only_finding(result).state) == ((), state)


@pytest.mark.parametrize(
    ("existing", "opened"),
    [
        (lane(), 1),
        (lane(pr_state="closed", finished=False), 1),
        (lane(pr_state="closed"), 2),
        (lane(pr_state="merged"), 2),
    ],
)
def test_max_open_prs_counts_open_and_unfinished_lanes(existing, opened):
    assert len(plan(*THREE, red("z", state="ignored", lane=existing), config=Config(max_open_prs=2)).orders) == opened


def test_bugs_without_a_failing_check_leave_two_places_for_red_ci_or_a_go_ahead():
    issues = [issue(number, from_file=True) for number in range(1, 7)]
    first = plan(*map(reported, range(1, 7)), issues=issues)
    assert ordered(first) == ["1", "2", "3"]
    assert ordered(plan(*first.ledger.findings, *THREE, issues=issues)) == ["a", "b", "1", "2", "3"]
    assert ordered(plan(*first.ledger.findings, issues=issues, only="6")) == ["1", "2", "3", "6"]


@pytest.mark.parametrize(
    ("earlier", "opened"), [((), 2), ((NOW - 6 * HOUR,), 1), ((NOW, NOW), 0), ((NOW - 7 * HOUR,) * 2, 2)]
)
def test_new_lanes_have_a_cap_for_the_utc_day(earlier, opened):
    result = plan(*THREE, config=Config(max_lanes_per_day=2), lane_starts=earlier)
    assert (len(result.orders), len(result.ledger.lane_starts)) == (opened, 2)


def test_a_higher_max_lanes_raises_the_daily_cap():
    assert len(plan(*THREE, config=Config(max_lanes_per_day=1, max_lanes=3)).orders) == 3


@pytest.mark.parametrize("name", ["1", "alias"])
def test_naming_a_finding_is_a_go_ahead_for_it_and_starts_no_other(name):
    strangers = issue(author="stranger")
    result = plan(red(), reported(aliases=("alias",)), issues=[strangers], only=name)
    (order,) = result.orders
    assert (order.finding.work.go, order.issues, order.may_close) == ({1: strangers.text_digest}, (strangers,), (1,))
    assert result.ledger.finding("f1").work == Work()


def test_an_order_holds_only_trusted_text_and_may_close_only_what_names_the_test():
    issues = [issue(1, author="stranger"), issue(2), issue(3)]
    (order,) = plan(red(links=links(1, 2, names_test=True) + links(3)), issues=issues).orders
    assert (order.issues, order.may_close, order.finding.title) == (tuple(issues[1:]), (2,), "Crash 2")


@pytest.mark.parametrize(("config", "due"), [(DEFAULTS, False), (AGENT, True)])
def test_a_bug_with_no_failing_check_is_worked_only_by_an_agent(config, due):
    (order,) = plan(reported(), issues=[issue(from_file=True)], config=config).orders
    assert order.finding.work.due == due


def test_the_budget_is_reserved_from_the_top_and_a_lane_without_any_still_opens():
    result = plan(*THREE, config=CLAUDE, dollars=3)
    assert [(order.grant.dollars, order.reservation) for order in result.orders] == [
        (2, "run/0"),
        (1, "run/1"),
        (0, None),
    ]
    assert (result.dollars, result.orders[2].grant.refusal) == (3, "--max-cost is used up")
    assert [(spend.finding, (spend.until - NOW).seconds) for spend in result.ledger.spending] == [
        ("a", 600),
        ("b", 600),
    ]


def test_a_claim_holds_a_lane_back_until_it_lapses():
    facts = {"issues": [issue()], "pulls": [pull()]}
    held = plan(red(links=links(1)), **facts)
    claimed = only_finding(held)
    assert (held.orders, claimed.state, claimed.why.endswith("writer has PR 30 open for it")) == ((), "claimed", True)
    freed = only_finding(plan(claimed, now=NOW + 14 * DAY, **facts))
    assert (freed.state, freed.note) == ("working", "")


def test_a_blind_run_and_an_explanation_start_nothing():
    result = plan(red(), config=AGENT, blind=True)
    assert (result.orders, result.ledger.spending, only_finding(result).state) == ((), (), "inbox")
    assert explain_again(ledger(red()), {}, AGENT, NOW) == result.ledger


def test_a_finding_that_waits_for_a_place_changes_nothing_on_a_later_run():
    findings = red(), red("z", state="awaiting-review", lane=lane())
    first = plan(*findings, config=Config(max_open_prs=1))
    assert (first.orders, plan(*first.ledger.findings, config=Config(max_open_prs=1), now=NOW + DAY)) == ((), first)


def test_a_lane_that_is_held_back_takes_no_room_until_it_is_to_be_pushed():
    held = {"state": "awaiting-review", "lane": lane(pr=None, pr_state=None, head="ours", held_back=True)}
    config = Config(max_open_prs=1)
    assert ordered(plan(red("flaky", flaky="by turns", **held), red("new"), config=config)) == ["new"]
    lasted = [red(name, problem=problem(times_seen=3), **held) for name in "ab"]
    assert ordered(plan(*lasted, config=config)) == ["a"]
