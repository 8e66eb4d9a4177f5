"""With the default hand-over, people hear only of what is confirmed."""

from datetime import timedelta

import pytest

A, B, C = (f"tests/test_{name}.py::test_{name}" for name in "abc")


def day(hosted, *failing):
    hosted.hub.advance(timedelta(days=1))
    hosted.ci(*failing)
    return hosted.morning()


def test_a_failure_that_no_lane_can_repeat_is_listed_at_once_and_drafted_at_its_third_red_run(hosted):
    for _ in range(2):
        day(hosted, A)
        assert (hosted.hub.pulls, hosted.inbox.comments, list(hosted.branches)) == (
            {},
            [],
            ["dawnpatrol/state", "main"],
        )
        assert A in hosted.inbox.body
    day(hosted, A)
    (comment,) = hosted.inbox.comments
    assert f"#{hosted.pull.number}" in comment.body


@pytest.mark.slow
def test_in_a_job_with_one_off_failures_only_a_lasting_one_gets_a_comment(hosted):
    for failing in ([A], [], [B], []):
        day(hosted, *failing)
    assert [B in comment.body for comment in hosted.inbox.comments] == [True]
    hosted.ci(C)
    day(hosted, C)
    assert len(hosted.inbox.comments) == 1 and C in hosted.inbox.body
    day(hosted, C)
    assert f"for 3 runs in a row: {C}" in hosted.inbox.comments[1].body.replace("`", "")
    day(hosted)
    assert (hosted.pull.state, hosted.pull.comments, len(hosted.inbox.comments)) == ("closed", [], 2)


def test_a_reply_and_the_news_share_one_comment_and_a_go_ahead_needs_no_third_run(hosted):
    (finding,) = day(hosted, A).json["findings"]
    hosted.hub.comment(hosted.inbox.number, f"/dawnpatrol go {finding['id']}")
    day(hosted, A, B)
    _, ours = hosted.inbox.comments
    assert all(part in ours.body for part in ("go", B, f"#{hosted.pull.number}"))


@pytest.mark.slow
def test_after_lost_state_a_new_break_is_announced_although_an_old_comment_has_its_key(hosted):
    hosted.hub.add_issue("Add a theme", "Please")
    for failing in ([], [A], []):
        day(hosted, *failing)
    for _ in range(2):
        hosted.lose_state()
        day(hosted, A)
        assert [A in comment.body for comment in hosted.inbox.comments] == [True, True]
