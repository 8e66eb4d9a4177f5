"""Joining and splitting findings by command."""

import pytest

from state.models.work import LaneResult, Work
from tests.triage.findings.builders import (
    PORT,
    SLUG,
    changed,
    ci,
    commands,
    issue,
    job,
    listed,
    morning,
    only,
    red,
    reported,
    run,
    states,
    with_draft,
)
from triage.findings.finding_set import FindingSet
from triage.findings.regrouping import take_in

REPORT = issue(4, body=f"{SLUG} fails on main")
JOINED = morning(None, ci(run(1, job(SLUG))), listed(REPORT))


@pytest.mark.parametrize("kept", ["1", "2"])
def test_join_keeps_the_id_with_the_open_draft(kept):
    before = reported(1, 2)
    finding = only(morning(with_draft(before, before.ledger.finding(kept)), commands("join 1 2")))
    assert (finding.id, finding.names, finding.lane.pr, sorted(finding.issues)) == (kept, {"1", "2"}, 7, [1, 2])


def test_joined_failures_stay_one_until_they_are_split():
    both = red(job(SLUG, PORT))
    joined = morning(morning(both, commands("join " + " ".join(states(both)))), ci(run(2, job(SLUG, PORT))))
    assert set(only(joined).problem.tests) == {SLUG, PORT}
    split = morning(joined, commands(f"split {only(joined).id}"))
    assert split.ledger.config_digest == "", "so that the latest run is read again"
    assert states(morning(split, ci(run(2, job(SLUG, PORT))))) == states(both)


def described(stored, name):
    """The finding with a draft whose description is up to date."""
    stored = with_draft(stored, stored.ledger.finding(name))
    return changed(stored, stored.ledger.finding(name), work=Work(result=LaneResult(base="base")))


def test_a_draft_is_described_again_when_its_issue_is_split_off():
    name = only(red()).id
    split = morning(described(morning(red(), listed(REPORT)), name), commands("split 4"))
    assert split.ledger.finding(name).lane.needs_description


def test_a_draft_is_described_again_once_a_split_has_left_it_its_own_tests():
    both = red(job(SLUG, PORT))
    joined = morning(both, commands("join " + " ".join(states(both))))
    name = only(joined).id
    split = described(morning(joined, commands(f"split {name}")), name)
    finding = morning(split, ci(run(1, job(SLUG, PORT)))).ledger.finding(name)
    assert (len(finding.problem.tests), finding.lane.needs_description) == (1, True)


@pytest.mark.parametrize("order", [1, -1])
def test_a_joined_findings_excerpt_shows_the_error_that_it_names_first(order):
    ledger = red(job(SLUG, PORT)).ledger
    kept, other = (each.but(problem=each.problem.but(excerpt=each.problem.tests[0])) for each in ledger.live[::order])
    problem = take_in(FindingSet(ledger, kept.problem.since), kept, other, "one cause").problem
    assert problem.excerpt == problem.failures[0].test


def test_evidence_does_not_join_again_what_was_split_but_a_command_does():
    split = morning(morning(red(), listed(REPORT)), commands("split 4"))
    edited = morning(split, listed(REPORT.but(title="Still failing")))
    assert {finding.id: finding.issues for finding in edited.ledger.live} == {only(red()).id: [], "4": [4]}
    assert only(morning(edited, commands(f"join 4 {only(red()).id}"))).issues == [4]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("awaiting-review", "inbox"),
        ("stalled", "inbox"),
        ("vetoed", "vetoed"),
        ("snoozed", "snoozed"),
        ("ignored", "ignored"),
    ],
)
def test_a_failure_split_from_its_issue_starts_afresh_unless_a_person_said_no(before, after):
    stored = morning(changed(with_draft(JOINED), state=before), commands("split 4"))
    (failing,) = (finding for finding in stored.ledger.live if finding.problem)
    assert (failing.id, failing.state, failing.lane) == (only(red()).id, after, None)
    assert [over.finding for over in stored.ledger.lanes_to_clean] == ["4"]
