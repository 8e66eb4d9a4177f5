"""The order of the findings."""

import pytest

from state.config.project import Config
from state.models.finding import JoinedFinding
from tests.triage.plan.builders import DAY, DEFAULTS, NOW, by_number, issue, job, links, problem, red, reported
from triage.plan.rank import ranked, reasons


def order(findings, issues=(), config=DEFAULTS):
    forwards, backwards = (ranked(given, by_number(issues), config) for given in (findings, findings[::-1]))
    assert forwards == backwards
    return [finding.id for finding in forwards]


def wins(second, first=None, config=DEFAULTS):
    """Tell whether issue 2 outranks issue 1, which wins a tie."""
    return order([reported(1), reported(2)], [issue(1, **first or {}), issue(2, **second)], config) == ["2", "1"]


@pytest.mark.parametrize("doubt", [{"flaky": "it passed on a rerun"}, {"problem": problem(failure_class="infra")}])
def test_red_ci_comes_first_then_doubtful_failures_then_bugs_then_the_rest(doubt):
    findings = [reported(1, kind="feature"), reported(2), red("a", **doubt), red("b")]
    assert order(findings, [issue(1, labels=["P0"], reactions=9), issue(2)]) == ["b", "a", "2", "1"]


def test_among_failures_more_red_jobs_win_then_more_tests_then_age():
    findings = [
        red("a"),
        red("b", problem=problem(since=NOW - 9 * DAY)),
        red("c", problem=problem(job(tests=("x", "y", "z")))),
        red("d", problem=problem(job(), job("CI / other"))),
    ]
    assert order(findings) == ["d", "c", "b", "a"]


def test_what_fails_now_comes_before_what_the_latest_run_did_not_show():
    unseen = problem(job(note="skipped now"), job("CI / other", note="skipped now"), since=NOW - 9 * DAY)
    assert order([red("a", problem=unseen), red("b")]) == ["b", "a"]


def test_a_job_that_has_passed_adds_no_breadth():
    assert order([red("a"), red("b", problem=problem(job(), job("CI / other", outcome="passed")))]) == ["a", "b"]


def test_among_bugs_more_reports_win_then_priority_then_reactions_then_age():
    issues = [
        issue(1),
        issue(2, created_at=NOW),
        issue(3, created_at=NOW - DAY),
        issue(4, reactions=9),
        issue(5, labels=["P1"]),
        issue(6, labels=["P0"]),
        issue(7),
        issue(8),
    ]
    findings = [*map(reported, range(1, 7)), reported(7, links=links(7, 8))]
    assert order(findings, issues) == ["7", "6", "5", "4", "3", "2", "1"]


def test_a_tie_goes_to_the_lower_number():
    assert order([reported(10), reported(9)], [issue(9), issue(10)]) == ["9", "10"]
    assert order([red("b"), red("a"), red("10")]) == ["10", "a", "b"]


@pytest.mark.parametrize("label", ["p-0", "Blocker", "critical", "urgent", "type: security"])
def test_the_highest_priority_labels(label):
    assert wins({"labels": [label]}, {"labels": ["P1"]})


@pytest.mark.parametrize("label", ["regression", "important", "priority: high", "severity/major", "high-priority"])
def test_the_second_priority_labels(label):
    assert (wins({"labels": [label]}), wins({"labels": [label]}, {"labels": ["P1"]})) == (True, False)


@pytest.mark.parametrize("label", ["P2", "priority: low", "highlighting", "http1", "uncritical"])
def test_other_labels_give_no_priority(label):
    assert not wins({"labels": [label]})


def test_configured_priority_labels_replace_the_usual_ones_in_their_own_order():
    config = Config(priority_labels=["fire*", "soon"])
    assert wins({"labels": ["Fire!"]}, {"labels": ["soon"]}, config)
    assert wins({"labels": ["soon"]}, config=config)
    assert not wins({"labels": ["P0"]}, config=config)


def test_findings_joined_for_one_reason_are_named_once():
    joined = tuple(JoinedFinding(id=name, episode=1, why="one patch fixes both") for name in "bcd")
    said = reasons(red("a", joined=joined), {}, DEFAULTS)[1:]
    assert said == ["includes finding b: one patch fixes both, and likewise 2 more"]
