"""How evidence opens, joins and ends findings."""

import pytest

from tests.triage.findings.builders import (
    DAY,
    NOW,
    PORT,
    SLUG,
    UNREAD,
    changed,
    ci,
    failure,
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
from triage.evidence import CiJob

NO_LOG = CiJob("test", "CI / test", "red")


def test_a_red_test_is_a_finding_with_its_history():
    first = run(1, job(SLUG), last_green="commit0", first_red="commit1", run_count=3)
    finding = only(morning(None, ci(first)))
    problem = finding.problem
    assert (finding.state, finding.episode, problem.title) == ("inbox", 1, f"{SLUG} fails")
    assert (problem.last_green, problem.first_red, problem.times_seen) == ("commit0", "commit1", 3)


def test_no_evidence_changes_nothing():
    assert morning(red(), now=NOW + DAY) == red()


@pytest.mark.parametrize(("number", "times_seen"), [(1, 1), (2, 2)])
def test_only_a_new_run_counts_as_seen_again(number, times_seen):
    assert only(morning(red(), ci(run(number, job(SLUG))))).problem.times_seen == times_seen


def test_matrix_cells_and_workflows_share_one_finding():
    cells = run(1, job(SLUG, name="test (3.11)"), job(SLUG, name="test (3.12)"))
    assert len(only(morning(None, ci(cells, run(2, job(SLUG), suite="workflow:2")))).problem.red) == 3


def test_it_passes_only_once_every_job_has():
    both = red(job(SLUG, name="linux"), job(SLUG, name="mac"))
    half = morning(both, ci(run(2, job(name="linux"), job(SLUG, name="mac"))))
    assert only(half).state == "inbox"
    assert only(morning(half, ci(run(3, job(name="linux"), job(name="mac"))))).state == "passed"


def test_one_test_passes_while_another_still_fails():
    after = morning(red(job(SLUG, PORT)), ci(run(2, job(PORT, passed=(SLUG,)))))
    assert {f.problem.tests: f.state for f in after.ledger.findings} == {(SLUG,): "passed", (PORT,): "inbox"}


def test_a_pass_ends_nothing_while_a_source_is_unread_and_is_not_lost():
    degraded = morning(red(), ci(run(2, job())), UNREAD)
    assert (only(degraded).state, only(morning(degraded)).state) == ("inbox", "passed")


def test_a_removed_suite_ends_it_without_a_pass():
    finding = only(morning(red(), ci(removed_suites={"workflow:1": "it was removed"})))
    assert (finding.state, finding.note) == ("gone", "it was removed")


def test_a_pass_leaves_the_lane_to_be_cleaned():
    after = morning(with_draft(red()), ci(run(2, job())))
    assert (only(after).lane, only(after).earlier_pr) == (None, 7)
    assert [(over.lane.pr, over.outcome) for over in after.ledger.lanes_to_clean] == [(7, "passed")]


def test_a_fix_and_a_return_between_two_mornings_are_a_new_episode_without_the_veto():
    vetoed = with_draft(red(), state="vetoed", pr_state="closed")
    finding = only(morning(vetoed, ci(run(2, job()), run(3, job(SLUG)))))
    assert (finding.id, finding.episode, finding.state, finding.lane) == (only(vetoed).id, 2, "inbox", None)


def test_a_failure_that_no_one_saw_listed_uses_up_no_episode():
    unseen = morning(None, ci(run(1, job(SLUG)), run(2, job())))
    assert (only(unseen).state, only(morning(unseen, ci(run(3, job(SLUG))))).episode) == ("gone", 1)


@pytest.mark.parametrize(("days", "kept"), [(364, 1), (365, 0)])
def test_an_ended_finding_is_kept_for_a_year(days, kept):
    assert len(morning(morning(red(), ci(run(2, job()))), now=NOW + days * DAY).ledger.findings) == kept


def test_a_red_job_without_a_log_keeps_its_id_once_a_log_comes():
    finding = only(morning(red(NO_LOG), ci(run(2, job(SLUG)))))
    assert (finding.id, finding.problem.unread, finding.problem.tests) == (only(red(NO_LOG)).id, False, (SLUG,))


def test_a_known_failure_whose_log_is_missing_is_taken_to_go_on():
    assert only(morning(red(), ci(run(2, NO_LOG)))).problem == only(red()).problem


def test_an_issue_that_names_the_test_gives_a_new_failure_its_id_and_an_old_one_an_alias():
    report = listed(issue(4, body=f"{SLUG} fails on main"))
    assert only(morning(None, ci(run(1, job(SLUG))), report)).id == "4"
    later = only(morning(red(), report))
    assert (later.id, "4" in later.aliases, later.issues) == (only(red()).id, True, [4])


@pytest.mark.parametrize(("also", "state"), [((), "gone"), ((UNREAD,), "awaiting-review")])
def test_a_closed_issue_ends_its_finding_unless_a_source_is_unread(also, state):
    before = changed(with_draft(reported(1)), title="Crash")
    assert states(morning(before, listed(), *also)) == {"1": state}


def test_secrets_in_a_failure_are_not_stored():
    token = "ghp_" + "a1B2" * 9
    stored = red(job(failure(message=f"assert '{token}' == ''", detail=token), excerpt=token))
    assert only(stored).problem.failures
    assert token not in stored.ledger.model_dump_json()
