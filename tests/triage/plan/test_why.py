"""A finding's title, and why it stands where it does."""

import pytest

from state.models.finding import CiOutcome
from state.models.work import LaneResult, Work
from tests.triage.plan.builders import DAY, DEFAULTS, NOW, by_number, issue, job, lane, links, problem, red, reported
from triage.plan.rank import explained

RED = "red in CI / test since 2026-03-09"
ISSUES = tuple(map(issue, range(1, 6)))


def explain(finding, issues=ISSUES, trusted=(), reason_to_wait=""):
    return explained(finding, by_number(issues), trusted, DEFAULTS, reason_to_wait)


def result(**changes):
    return Work(result=LaneResult(base="abc", reproduction="It passes here.", note="No patch came.", **changes))


def test_a_failure_takes_its_title_from_an_issue_only_if_that_is_trusted():
    assert explain(red(links=links(1, 2))).title == "test_a fails"
    assert explain(red(links=links(1, 2)), trusted=[issue(2)]).title == "Crash 2"


def test_a_report_takes_its_first_issues_title_and_keeps_it_when_none_is_left():
    assert explain(reported(links=links(2, 1), title="Old")).title == "Crash 2"
    assert explain(reported(links=(), title="Old")).title == "Old"


@pytest.mark.parametrize(
    ("finding", "why"),
    [
        (red(), RED),
        (red(problem=problem(job(), job("b"), job("c"))), "red in CI / test and 2 more jobs since 2026-03-09"),
        (red(problem=problem(job("mended", outcome="passed"), job())), RED),
        (red(problem=problem(job(outcome="gone", note="its job is gone"))), f"{RED}; its job is gone"),
        (red(episode=2), f"{RED}; episode 2"),
        (red(links=links(1, why="names test_a") + links(2)), f"{RED}; issue 1 names test_a"),
        (reported(kind="feature"), "feature"),
        (reported(possibly_same=(4, 5)), "bug; possibly the same as issue 4, 5"),
    ],
)
def test_the_facts_behind_its_place(finding, why):
    assert explain(finding).why == why


def test_a_note_that_jobs_share_is_given_once():
    assert explain(red(problem=problem(job(note="skipped"), job("b", note="skipped")))).why.count("skipped") == 1


def test_a_failure_names_three_issues_and_a_report_four():
    five = links(1, 2, 3, 4, 5, why="is alike")
    assert [explain(make(links=five)).why.count("is alike") for make in (red, reported)] == [3, 4]


def test_a_report_gives_its_oldest_date_its_most_urgent_label_and_all_its_reactions():
    issues = [
        issue(1, created_at=NOW, labels=["docs", "P1"], reactions=1),
        issue(2, created_at=NOW - DAY, labels=["P0"], reactions=2),
    ]
    assert explain(reported(links=links(1, 2)), issues).why == "bug open since 2026-03-09; labelled P0; 3 reactions"


def test_a_flaky_failure_gives_its_rate_and_its_evidence():
    results = ("failed", "passed", "flaked", "passed", "passed")
    ci_outcomes = tuple(
        CiOutcome(suite="CI", run=str(run), at=NOW, result=result) for run, result in enumerate(results)
    )
    why = explain(red(flaky="it passed on a rerun", ci_outcomes=ci_outcomes)).why
    assert why == "flaky in CI / test: failed in 2 of 5 runs (40%); it passed on a rerun"


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"lane": lane()}, ""),
        ({"lane": lane(pr_state="merged", has_patch=True)}, "; its PR was merged; waits for CI"),
        ({"lane": lane(pr_refused="No drafts.", has_patch=True)}, "; pushed, but GitHub refused the draft"),
        ({"lane": lane(has_patch=True, verdict="proven"), "work": result()}, "; its patch is proven"),
        ({"lane": lane(), "work": result(reproduced="passes")}, "; It passes here"),
        ({"lane": lane(), "work": result(reproduced="fails")}, "; No patch came"),
        ({"lane": lane(), "work": result()}, "; No patch came"),
    ],
)
def test_how_its_lane_ended(changes, ending):
    assert explain(red(**changes)).why == RED + ending


def test_a_merged_fix_for_a_report_asks_for_the_issue_to_be_closed():
    assert explain(reported(lane=lane(pr_state="merged"))).why.endswith("merged; close the issue if that was all")


def test_its_note_goes_before_its_reason_to_wait_and_that_before_its_lane():
    finding = red(lane=lane(has_patch=True, verdict="proven"))
    assert explain(finding, reason_to_wait="waits").why == f"{RED}; waits"
    assert explain(finding.but(note="assigned to ann"), reason_to_wait="waits").why == f"{RED}; assigned to ann"
