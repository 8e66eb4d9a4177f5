"""What happens to a finding when something happens to its draft or branch."""

import pytest

from state.models.work import Revision
from tests.triage.findings.builders import (
    DAY,
    HOUR,
    NOW,
    SLUG,
    UNREAD,
    changed,
    ci,
    draft,
    job,
    morning,
    only,
    past,
    red,
    reported,
    run,
    with_draft,
)
from triage.evidence import DraftFeedback, FeedbackRead, FilesRead, PullsRead

DRAFTED = with_draft(red())
ID = only(DRAFTED).id


@pytest.mark.parametrize(
    ("read", "state", "note"),
    [
        (draft(ID), "awaiting-review", ""),
        (draft(ID, "merged"), "awaiting-review", ""),
        (draft(ID, "closed", closed_by="kim"), "vetoed", "kim closed PR 7 unmerged; reopen it to lift the veto"),
        (
            draft(ID, "closed", closed_by="stale", closed_by_bot=True),
            "snoozed",
            "stale closed PR 7; snoozed until 2026-04-09",
        ),
        (PullsRead("pulls", missing=frozenset({7})), "vetoed", "PR 7 was deleted"),
    ],
)
def test_what_was_done_with_the_draft(read, state, note):
    finding = only(morning(DRAFTED, read))
    assert (finding.state, finding.note) == (state, note)


def test_reopening_lifts_a_veto():
    assert only(morning(morning(DRAFTED, draft(ID, "closed")), draft(ID))).state == "awaiting-review"


@pytest.mark.parametrize(("days", "state"), [(29, "snoozed"), (30, "working")])
def test_a_bots_closing_lasts_thirty_days(days, state):
    snoozed = morning(DRAFTED, draft(ID, "closed", closed_by_bot=True))
    assert only(morning(snoozed, now=NOW + days * DAY)).state == state


def test_our_own_closing_is_no_veto():
    finding = only(morning(DRAFTED, draft(ID, "closed", {"closed_by_us": True})))
    assert (finding.state, finding.episode, finding.lane) == ("inbox", 2, None)


@pytest.mark.parametrize(("head", "taken_over"), [("ours", False), ("theirs", True)])
def test_another_head_is_a_persons(head, taken_over):
    assert only(morning(DRAFTED, draft(ID, head=head))).lane.taken_over is taken_over
    bare = with_draft(red(), pr=None, pr_state=None)
    assert only(morning(bare, lane_heads={f"triage/finding-{ID}": head})).lane.taken_over is taken_over


@pytest.mark.parametrize("hosted", [True, False])
def test_a_missing_branch_is_a_deleted_lane_only_without_github(hosted):
    assert (only(morning(with_draft(red(), pr=None, pr_state=None), hosted=hosted)).lane is not None) is hosted


@pytest.mark.parametrize(("at", "state"), [(NOW - HOUR, "awaiting-review"), (NOW + HOUR, "stalled")])
def test_only_a_failure_after_the_merge_stalls_it(at, state):
    assert only(morning(DRAFTED, draft(ID, "merged"), ci(run(2, job(SLUG), at=at)))).state == state


@pytest.mark.parametrize(
    ("read", "passed_at", "expected"),
    [
        (draft(ID), None, ("inbox", 1, 7)),
        (draft(ID, marker={"stalled": True}), None, ("stalled", 1, 7)),
        (draft(ID, "closed"), None, ("vetoed", 1, 7)),
        (draft(ID, "closed", {"episode": 3}), None, ("vetoed", 3, 7)),
        (draft(ID, "closed"), NOW + HOUR, ("inbox", 2, None)),
        (draft(ID, "closed", {"closed_by_us": True}), None, ("inbox", 2, None)),
    ],
)
def test_a_lost_ledger_is_rebuilt_from_the_marker(read, passed_at, expected):
    earlier = past(run(1, job(), at=passed_at)) if passed_at else past()
    finding = only(morning(None, ci(run(2, job(SLUG), at=NOW + DAY)), read, earlier))
    assert (finding.state, finding.episode, finding.lane and finding.lane.pr) == expected


def test_a_later_episodes_draft_replaces_a_veto():
    finding = only(morning(morning(DRAFTED, draft(ID, "closed")), draft(ID, marker={"episode": 2}, number=9)))
    assert (finding.state, finding.note, finding.episode, finding.lane.pr, finding.earlier_pr) == ("inbox", "", 2, 9, 7)


def test_an_issues_marker_alone_is_read_again_once_the_issues_can_be():
    pulls = PullsRead("pulls", pulls=draft("4", "closed").pulls, recovered=True)
    ledger = morning(None, pulls, UNREAD).ledger
    assert (ledger.findings, ledger.pulls_recovered) == ((), False)


def test_feedback_is_noted_on_its_finding():
    review = Revision(key="review:1", kind="review")
    finding = only(morning(DRAFTED, FeedbackRead("feedback", drafts={ID: DraftFeedback(review, "settled", NOW)})))
    assert (finding.work.revision, finding.lane.ci, finding.lane.pr_updated_at) == (review, "settled", NOW)


def test_changed_files_are_noted_until_they_change_back():
    noted = morning(changed(reported(1), state="stalled"), FilesRead("files", changed={"1": True}))
    assert only(noted).work.files_changed
    assert only(morning(noted)).work.files_changed
    assert not only(morning(noted, FilesRead("files", changed={"1": False}))).work.files_changed
