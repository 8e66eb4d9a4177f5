"""Which findings get a lane, and which lanes are worked again."""

import pytest

from state.config.project import Config
from state.models.work import LaneResult, Revision, Work
from tests.triage.plan.builders import (
    AGENT,
    DEFAULTS,
    FIXER,
    NOW,
    SECOND,
    issue,
    job,
    lane,
    ledger,
    links,
    problem,
    red,
    reported,
)
from triage.plan import eligibility

GO = Work(go={1: issue().text_digest})
WAITS = "waits for a go-ahead"
NOT_REPRODUCED = Work(result=LaneResult(base="abc", reproduced="passes", reproduction="It passes here."))
REVISION = Revision(key="review-1", kind="review")
OVER = problem(job(outcome="passed"))


@pytest.mark.parametrize(
    ("given", "work", "config", "expected"),
    [
        (issue(), Work(), DEFAULTS, True),
        (issue(author="stranger"), Work(), DEFAULTS, False),
        (issue(author="not-looked-up"), Work(), DEFAULTS, False),
        (issue(author=None), Work(), DEFAULTS, False),
        (issue(author="stranger", from_file=True), Work(), DEFAULTS, True),
        (issue(author="stranger"), Work(), Config(lanes_for="strangers"), True),
        (issue(author="stranger"), Work(), Config(lanes_for="backlog"), False),
        (issue(author="stranger"), GO, DEFAULTS, True),
        (issue(author="stranger", body="Edited"), GO, DEFAULTS, False),
    ],
)
def test_whose_text_is_trusted(given, work, config, expected):
    assert eligibility.is_trusted(given, reported(work=work), ledger(), config) == expected


@pytest.mark.parametrize(
    ("given", "finding", "expected"),
    [
        (issue(), red(links=links(1, names_test=True)), True),
        (issue(), red(links=links(1)), False),
        (issue(), red(links=links(1) + links(2, names_test=True)), False),
        (issue(), red(links=links(1, names_test=True, still_matches=False)), False),
        (issue(author="stranger"), red(links=links(1, names_test=True)), False),
        (issue(from_file=True), red(links=links(1, names_test=True)), False),
        (issue(author="stranger"), red(links=links(1), work=GO), True),
    ],
)
def test_a_patch_may_close_a_writers_issue_that_names_the_test_or_one_with_a_go_ahead(given, finding, expected):
    assert eligibility.may_close(given, finding, ledger()) == expected


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, ""),
        ({"flaky": "it passed on a rerun"}, "no lane: flaky"),
        ({"problem": problem(failure_class="infra")}, "no lane: infrastructure"),
        (
            {"problem": problem(job(timed_out=True), failure_class="infra")},
            "no lane without a go-ahead: its job timed out",
        ),
        ({"problem": OVER}, "no lane: it may be over"),
        ({"problem": problem(job(green_elsewhere=True))}, "no lane: it may be over"),
        ({"problem": problem(job(green_elsewhere=True), job("CI / other"))}, ""),
        ({"work": NOT_REPRODUCED}, ""),
        ({"work": NOT_REPRODUCED.but(due=True)}, ""),
        ({"flaky": "it passed on a rerun", "work": Work(go={})}, ""),
    ],
)
def test_which_failures_get_a_lane(changes, reason):
    assert eligibility.reason_to_wait(red(**changes), [], ledger(), DEFAULTS) == reason


@pytest.mark.parametrize(
    ("handover", "times_seen", "reason"),
    [
        ("pr", 1, "It passes here; no lane until CI is red again"),
        ("pr", 2, ""),
        ("confirmed", 2, "It passes here; no draft until it has failed 3 runs in a row"),
        ("confirmed", 3, ""),
    ],
)
def test_when_a_failure_that_was_not_reproduced_gets_another_lane(handover, times_seen, reason):
    finding, config = red(problem=problem(times_seen=times_seen)), DEFAULTS.but(handover=handover)
    work = NOT_REPRODUCED.but(evidence=eligibility.evidence_digest(finding, [], config))
    assert eligibility.reason_to_wait(finding.but(work=work), [], ledger(), config) == reason


@pytest.mark.parametrize(
    ("kind", "trusted", "config", "reason"),
    [
        ("bug", [issue(11)], DEFAULTS, WAITS),
        ("bug", [issue(11)], FIXER, WAITS),
        ("bug", [issue(11)], AGENT, ""),
        ("bug", [issue(11)], Config(lanes_for="strangers"), ""),
        ("bug", [], AGENT, WAITS),
        ("bug", [issue(10)], AGENT, WAITS),
        ("bug", [issue(10)], Config(lanes_for="backlog"), ""),
        ("bug", [issue(10, from_file=True)], DEFAULTS, ""),
        ("feature", [issue(11)], AGENT, WAITS),
        ("feature", [issue(11)], Config(lanes_for="features"), ""),
        ("question", [issue(11)], Config(lanes_for=["features", "backlog"]), WAITS),
    ],
)
def test_which_issues_get_a_lane_when_the_backlog_ends_at_10(kind, trusted, config, reason):
    assert eligibility.reason_to_wait(reported(kind=kind), trusted, ledger(backlog_ends=10), config) == reason


def test_a_go_ahead_gives_any_issue_a_lane_until_its_text_is_no_longer_trusted():
    finding = reported(kind="question", work=GO)
    assert eligibility.reason_to_wait(finding, [issue()], ledger(), DEFAULTS) == ""
    assert "edited after its go-ahead" in eligibility.reason_to_wait(finding, [], ledger(), DEFAULTS)


def test_evidence_changes_with_the_failure_the_report_or_the_fixing_settings_and_with_nothing_else():
    def of(finding, trusted=(), config=DEFAULTS):
        return eligibility.evidence_digest(finding, trusted, config)

    assert of(red()) != of(red(problem=problem(signature="another way")))
    assert of(red()) == "ff55b7b94", "Stored digests must stay valid."
    assert of(red()) != of(red(), config=AGENT)
    assert of(red()) != of(red(), config=Config(replay=False))
    assert of(red()) != of(red(), config=Config(max_cost_per_lane=3))
    assert of(reported(), [issue()]) != of(reported(), [issue(body="More detail")])
    assert of(red()) == of(red(problem=problem(times_seen=5)), [issue()], Config(labels="triage", max_cost_per_day=3))
    assert of(reported(), [issue()]) == of(reported(), [issue(reactions=3)])


SAME, CHANGED = Work(evidence=eligibility.evidence_digest(red(), [], FIXER)), Work(evidence="older")


@pytest.mark.parametrize(
    ("changes", "config", "expected"),
    [
        ({"work": SAME}, FIXER, False),
        ({"work": SAME.but(files_changed=True)}, FIXER, True),
        ({"work": CHANGED}, FIXER, True),
        ({"work": CHANGED}, DEFAULTS, False),
        ({"work": CHANGED, "flaky": "it passed on a rerun"}, FIXER, False),
        ({"work": CHANGED, "problem": OVER}, FIXER, False),
        ({"work": CHANGED, "lane": lane(has_patch=True)}, FIXER, False),
        ({"work": SAME.but(revision=REVISION), "lane": lane(has_patch=True)}, FIXER, True),
        ({"work": CHANGED.but(revision=REVISION, deferred=True)}, FIXER, False),
    ],
)
def test_what_starts_a_new_round(changes, config, expected):
    assert eligibility.has_new_evidence(red(**{"lane": lane()} | changes), [], config) == expected


@pytest.mark.parametrize(
    ("changes", "config", "expected"),
    [
        ({}, FIXER, True),
        ({}, DEFAULTS, False),
        ({"work": Work()}, FIXER, False),
        ({"work": Work(deferred=True, not_before=NOW)}, FIXER, True),
        ({"work": Work(deferred=True, not_before=NOW + SECOND)}, FIXER, False),
        ({"flaky": "it passed on a rerun"}, FIXER, False),
        ({"lane": lane(has_patch=True)}, FIXER, False),
        ({"lane": lane(has_patch=True), "work": Work(deferred=True, revision=REVISION)}, FIXER, True),
    ],
)
def test_when_a_deferred_round_goes_on(changes, config, expected):
    finding = red(**{"lane": lane(), "work": Work(deferred=True)} | changes)
    assert eligibility.has_deferred_work(finding, config, NOW) == expected
