"""After a lost ledger, a draft's episode goes on until CI shows that its check ran and passed."""

from dataclasses import replace

import pytest

from state.models.ledger import ActionsCursor, WorkflowMark
from state.models.reading import Tally
from tests.triage.findings.builders import (
    DAY,
    HOUR,
    NOW,
    PORT,
    SLUG,
    UNREAD,
    ci,
    draft,
    draft_about,
    failure,
    issue,
    job,
    listed,
    morning,
    only,
    past,
    red,
    run,
    states,
)
from triage.evidence import CiJob, assemble
from triage.findings.recalled import needing_past_runs

FAILING = replace(job(SLUG), steps={"Check": "failed", "Deploy": "skipped"})
PASSING = replace(job(), steps={"Check": "passed", "Deploy": "skipped"})
SKIPPING = replace(job(), steps={"Check": "skipped", "Deploy": "passed"})
NO_LOG = CiJob("test", "CI / test", "red")
RENAMED = job("tests/test_slug.py::test_hyphen_at_the_end")
FIRST = only(red(FAILING))
OPEN, VETO = draft_about(FIRST), draft_about(FIRST, "closed")
WATCHED = ActionsCursor(listed=(1,), marks={1: WorkflowMark(run_id=1, attempt=1, created_at=NOW, red=False)})
ABSENCES = [
    pytest.param(past(), id="no run"),
    pytest.param(past(run(2, at=NOW + HOUR)), id="no job listed"),
    pytest.param(past(run(2, SKIPPING, at=NOW + HOUR)), id="step skipped"),
    pytest.param(past(run(2, job(tally=Tally()), at=NOW + HOUR)), id="no test ran"),
    pytest.param(past(run(2, job(name="lint"), at=NOW + HOUR)), id="another job passed"),
    pytest.param(past(run(2, CiJob("test", "CI / test", "inconclusive"), at=NOW + HOUR)), id="job skipped"),
    pytest.param(past(run(1, PASSING, at=NOW - DAY), run(2, SKIPPING, at=NOW - HOUR)), id="passed before it broke"),
]


def later(*jobs, **changes):
    return ci(run(9, *jobs, at=NOW + DAY, **changes), actions=WATCHED)


def standing(stored):
    finding = only(stored)
    return finding.id, finding.state, finding.episode, finding.lane and finding.lane.pr


@pytest.mark.parametrize("earlier", ABSENCES)
@pytest.mark.parametrize(("pull", "state"), [(OPEN, "inbox"), (VETO, "vetoed")])
def test_absence_closes_no_draft_and_ends_no_veto(earlier, pull, state):
    unseen = morning(None, ci(actions=WATCHED), pull, earlier)
    assert (unseen.ledger.live, unseen.ledger.lanes_to_clean) == ([], ())
    assert standing(morning(unseen, later(FAILING), earlier)) == (FIRST.id, state, 1, 7)
    assert standing(morning(None, later(FAILING, last_green_at=NOW + HOUR), pull, earlier)) == (FIRST.id, state, 1, 7)


@pytest.mark.parametrize(("at", "suite"), [(NOW + HOUR, "workflow:1"), (NOW + HOUR, "workflow:2"), (NOW, "workflow:1")])
def test_a_pass_closes_the_draft_also_in_a_renamed_workflow_or_a_run_that_is_red_elsewhere(at, suite):
    passed = past(run(2, PASSING, job(PORT, name="ports"), at=at, suite=suite))
    for before in (None, morning(None, OPEN)):
        after = morning(before, ci(actions=WATCHED), OPEN, passed)
        assert [(over.lane.pr, over.outcome) for over in after.ledger.lanes_to_clean] == [(7, "passed")]


def test_the_last_run_of_a_workflow_that_was_renamed_before_the_failure_is_no_pass():
    earlier = past(run(1, PASSING, at=NOW - DAY, suite="workflow:5"))
    assert morning(None, ci(actions=WATCHED), OPEN, earlier).ledger.lanes_to_clean == ()


def test_a_workflow_that_could_not_start_has_passed_once_it_is_green():
    pull = draft_about(only(red(job(failure(None, "The workflow CI could not start a job"), name=""))))
    assert only(morning(None, pull, past(run(2, PASSING, at=NOW + HOUR)))).state == "passed"


def test_every_cell_and_every_job_must_have_passed():
    pull = draft_about(only(red(job(SLUG, name="unit (1)"), job(SLUG, name="slow"))))
    for jobs, cleaned in [
        ((job(name="unit (1)"),), 0),
        ((job(name="unit (1)"), job(PORT, name="unit (2)"), job(name="slow")), 0),
        ((job(name="unit (1)"), job(name="unit (2)"), job(name="slow")), 1),
    ]:
        assert len(morning(None, pull, past(run(2, *jobs, at=NOW + HOUR))).ledger.lanes_to_clean) == cleaned


@pytest.mark.parametrize("was_set_aside", [False, True])
def test_a_pass_ends_the_veto_once_every_source_is_read(was_set_aside):
    passed = past(run(2, PASSING, at=NOW + HOUR))
    degraded = morning(morning(None, VETO) if was_set_aside else None, later(FAILING), VETO, passed, UNREAD)
    assert standing(degraded) == (FIRST.id, "vetoed", 1, 7)
    assert standing(morning(degraded, passed)) == (FIRST.id, "inbox", 2, None)


@pytest.mark.parametrize("was_set_aside", [False, True])
@pytest.mark.parametrize("suite", ["workflow:1", "workflow:2"])
@pytest.mark.parametrize(("before", "now"), [(FAILING, RENAMED), (FAILING, NO_LOG), (NO_LOG, FAILING)])
def test_a_veto_follows_a_renamed_test_a_renamed_workflow_and_a_lost_log(before, now, suite, was_set_aside):
    first = only(red(before))
    veto = draft_about(first, "closed")
    stored, reads = (morning(None, veto), ()) if was_set_aside else (None, (veto,))
    assert standing(morning(stored, later(now, suite=suite), *reads)) == (first.id, "vetoed", 1, 7)


@pytest.mark.parametrize("other", [job(failure(PORT, "ValueError: bad port")), job(PORT, name="ports")])
def test_another_error_or_another_job_does_not_inherit_the_veto(other):
    assert [(f.state, f.lane) for f in morning(None, later(other), VETO).ledger.live] == [("inbox", None)]


def test_an_earlier_log_stands_in_for_a_marker_that_does_not_describe_the_failure():
    after = morning(None, later(RENAMED), draft(FIRST.id, "closed"), past(run(1, FAILING, at=NOW - HOUR)))
    assert states(after) == {FIRST.id: "vetoed"}


def test_what_people_do_with_the_draft_meanwhile_counts():
    closed = morning(morning(None, OPEN), VETO)
    assert only(morning(closed, later(FAILING))).state == "vetoed"
    assert only(morning(morning(closed, OPEN), later(FAILING))).lane.pr_state == "open"


def test_a_bots_closing_still_ends_after_thirty_days():
    unseen = morning(None, draft_about(FIRST, "closed", closed_by_bot=True))
    assert only(morning(unseen, later(FAILING))).snoozed_until == NOW + 30 * DAY


@pytest.mark.parametrize(("pull", "days", "is_read"), [(OPEN, 13, True), (OPEN, 14, False), (VETO, 1, False)])
def test_past_runs_are_read_again_only_for_an_open_draft_and_for_two_weeks(pull, days, is_read):
    unseen = morning(None, ci(actions=WATCHED), pull, past(run(2, SKIPPING, at=NOW + HOUR)))
    assert bool(needing_past_runs(unseen.ledger, assemble(unseen, [], NOW + days * DAY))) is is_read


@pytest.mark.parametrize("state", ["open", "closed", "merged"])
def test_history_from_before_the_draft_does_not_end_its_episode(state):
    report = listed(issue(14, title=f"{SLUG} fails", body=f"{SLUG} fails"))
    old_red = run(1, FAILING, at=NOW - 3 * DAY)
    half_read = morning(None, ci(old_red, actions=WATCHED), draft_about(FIRST, state), report, UNREAD)
    rest = ci(run(2, PASSING, at=NOW - 2 * DAY), run(3, FAILING, at=NOW - DAY), actions=WATCHED)
    finding = only(morning(half_read, rest, report))
    assert (finding.episode, finding.lane and finding.lane.pr) == (1, 7)


@pytest.mark.parametrize(("green_event", "state"), [("push", "vetoed"), ("schedule", "inbox")])
def test_only_a_green_night_ends_the_veto_on_a_failure_of_nights_alone(green_event, state):
    first = run(2, FAILING, at=NOW + HOUR, event="schedule")
    second = run(4, FAILING, at=NOW + DAY, event="schedule", event_red_before_green=first.at)
    passed = past(run(3, PASSING, at=NOW + 2 * HOUR, event=green_event))
    assert only(morning(None, ci(first, second, actions=WATCHED), VETO, passed)).state == state
