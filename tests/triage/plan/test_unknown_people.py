"""Whose write access the plan asks for. Each look-up costs a request."""

import pytest

from state.config.project import Config
from state.models.work import Work
from tests.triage.plan.builders import AGENT, DEFAULTS, issue, lane, links, plan, pull, red, reported
from triage.plan.planner import INBOX_SIZE

BACKLOG = Config(lanes_for="backlog")


@pytest.mark.parametrize(
    ("finding", "config", "backlog_ends", "expected"),
    [
        (red(links=links(1)), DEFAULTS, 0, {"ann"}),
        (reported(), DEFAULTS, 0, set()),
        (reported(work=Work(go={})), DEFAULTS, 0, {"ann"}),
        (reported(), BACKLOG, 1, {"ann"}),
        (reported(), AGENT, 0, {"ann"}),
        (reported(), AGENT, 1, set()),
    ],
)
def test_an_author_is_asked_about_only_if_the_issue_could_reach_a_lane(finding, config, backlog_ends, expected):
    assert (
        plan(finding, issues=[issue(author="ann")], config=config, backlog_ends=backlog_ends).unknown_people == expected
    )


@pytest.mark.parametrize("changes", [{"author": "stranger"}, {"author": None}, {"author": "ann", "from_file": True}])
def test_no_one_is_asked_about_twice_or_for_an_issue_from_a_file(changes):
    assert plan(red(links=links(1)), issues=[issue(**changes)]).unknown_people == set()


def test_only_a_findings_first_three_authors_are_asked_about():
    issues = [issue(number, author=author) for number, author in enumerate("abcd", 1)]
    assert plan(red(links=links(1, 2, 3, 4)), issues=issues).unknown_people == set("abc")


def test_a_pull_requests_author_is_asked_about_only_for_a_finding_that_is_shown():
    numbers = range(1, INBOX_SIZE + 2)
    pulls = [pull("shown", refers_to=INBOX_SIZE), pull("hidden", refers_to=INBOX_SIZE + 1)]
    assert plan(*map(reported, numbers), issues=map(issue, numbers), pulls=pulls).unknown_people == {"shown"}


@pytest.mark.parametrize(
    ("known", "new_lanes", "last"), [(0, 1, INBOX_SIZE), (5, 1, INBOX_SIZE + 5), (5, 0, INBOX_SIZE)]
)
def test_past_the_inbox_it_asks_for_a_lane_that_exists_or_up_to_a_limit_while_one_could_start(known, new_lanes, last):
    issues = [issue(number, author="stranger" if number <= known else str(number)) for number in range(1, 51)]
    findings = [*map(reported, range(1, 50)), reported(50, state="awaiting-review", lane=lane())]
    people = plan(*findings, issues=issues, config=BACKLOG, new_lanes=new_lanes).unknown_people
    assert sorted(map(int, people)) == [*range(known + 1, last + 1), 50]
