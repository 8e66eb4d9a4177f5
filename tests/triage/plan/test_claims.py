"""What counts as a person having taken a finding."""

import pytest

from state.models.work import FixingPull, Work
from tests.triage.plan.builders import DAY, NOW, SECOND, issue, lane, ledger, problem, pull, red, reported
from triage.plan.claims import Claims

LAPSED = NOW - 14 * DAY


def claims(*pulls, **changes):
    return Claims({1: issue(**changes)}, ledger(pulls=pulls).tracker, NOW)


@pytest.mark.parametrize(
    ("updated_at", "claim"), [(None, "assigned to ann"), (LAPSED + SECOND, "assigned to ann"), (LAPSED, None)]
)
def test_an_assignee_holds_it_for_14_quiet_days(updated_at, claim):
    assert claims(assignees=["ann", "bob"], updated_at=updated_at).on(reported()) == claim


def test_a_writers_pull_request_holds_it_for_14_quiet_days():
    assert claims(pull(updated_at=LAPSED + SECOND)).on(reported()) == "writer has PR 30 open for it"
    assert claims(pull(updated_at=LAPSED)).on(reported()) is None


@pytest.mark.parametrize("other", [pull("stranger"), pull("not-looked-up"), pull(refers_to=2)])
def test_other_pull_requests_are_no_claim(other):
    assert claims(other).on(reported()) is None


def test_a_persons_commit_holds_an_open_lane():
    assert claims().on(reported(lane=lane(taken_over=True))) == "a person has committed to its branch"
    assert claims().on(reported(lane=lane(taken_over=True, pr_state="closed"))) is None
    assert claims().on(reported(lane=lane())) is None


def test_the_authors_of_active_pull_requests_are_listed_whether_or_not_they_can_write():
    pulls = pull("ann"), pull("bob", updated_at=LAPSED), pull("cy", refers_to=2)
    assert claims(*pulls).pull_authors(reported()) == {"ann"}


def test_a_pull_request_that_was_seen_to_fix_it_holds_it_while_open_active_and_about_this_failure():
    fixed = red(work=Work(fixing_pull=FixingPull(number=30, author="ann", signature="one way")))
    assert claims(pull(refers_to=2)).on(fixed) == "ann has PR 30 open, which fixes it"
    assert claims().on(fixed) is None
    assert claims(pull(updated_at=LAPSED)).on(fixed) is None
    assert claims(pull()).on(fixed.but(problem=problem(signature="another way"))) is None
