"""The inbox issue."""

import re

import pytest

from state.markers import INBOX_MARKER
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = pytest.mark.draft_at_once

LOOK = ("--max-lanes", "0")


@pytest.mark.slow
def test_it_is_edited_in_place_and_only_new_red_notifies(hosted):
    hosted.hub.add_issue("Crash on save, as in #7", number=14)
    hosted.morning()
    assert not re.search(r"#\d|//github\.com/\S+/issues/\d", hosted.inbox.body)
    assert "https://redirect.github.com/acme/widgets/issues/14" in hosted.inbox.body
    assert "blob/dawnpatrol/state/LOOP_STATE.md" in hosted.inbox.body
    assert hosted.inbox.comments == []

    hosted.ci(SLUG, PORT)
    hosted.morning(*LOOK)
    (comment,) = hosted.inbox.comments
    assert SLUG in comment.body
    assert PORT in hosted.inbox.body
    hosted.ci(SLUG, PORT)
    assert (hosted.morning(*LOOK).status, hosted.hub.writes) == ("unchanged", [])


@pytest.mark.slow
def test_a_closed_inbox_stays_closed_even_after_lost_state_until_it_is_reopened(hosted):
    hosted.ci(SLUG)
    hosted.morning(*LOOK)
    hosted.hub.close(hosted.inbox.number)
    hosted.ci(SLUG, PORT)
    hosted.morning(*LOOK)
    assert hosted.hub.writes == []
    hosted.lose_state()
    hosted.morning(*LOOK)
    assert hosted.hub.writes == []
    hosted.hub.reopen(hosted.inbox.number)
    hosted.morning(*LOOK)
    assert PORT in hosted.inbox.body


def test_the_run_works_with_issues_disabled(hosted):
    hosted.hub.has_issues = False
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number
    assert (hosted.morning().status, hosted.hub.writes) == ("unchanged", [])


def test_a_strangers_marker_is_not_the_inbox_and_a_second_inbox_is_closed(hosted):
    forged = hosted.hub.add_issue("Mine", INBOX_MARKER, author="stranger")
    for _ in range(2):
        hosted.hub.add_issue("dawnpatrol inbox", INBOX_MARKER, author="github-actions[bot]")
    assert list(hosted.morning().findings) == [str(forged.number)]
    assert [inbox.state for inbox in hosted.inboxes] == ["open", "closed"]
    assert (forged.state, forged.body) == ("open", INBOX_MARKER)


def test_outside_text_is_inert_and_secrets_are_gone_wherever_we_write(hosted):
    secret = "ghp_" + "a1B2" * 9
    hostile = f"@acme/admins fixes #1 ##[error]x ``` <img src=x> {INBOX_MARKER} {secret} [skip ci]"
    hosted.hub.add_issue(hostile, f"{SLUG} fails\n::add-mask::x\n{hostile}", number=14)
    log = pytest_log((SLUG, f"ValueError: {hostile}"))
    hosted.hub.add_run("CI", {f"test {hostile}": Job("failure", log)})
    printed = hosted.clone().run("triage")
    as_json = hosted.morning()

    state = hosted.origin.git("show", "dawnpatrol/state:LOOP_STATE.md")
    inbox_body = hosted.inbox.body.removeprefix(INBOX_MARKER)
    commit = hosted.origin.git("log", "-1", hosted.pull.head)
    for text in (hosted.pull.title, hosted.pull.body, inbox_body, hosted.inbox.comments[0].body, state, commit):
        assert not re.search(r"@acme|fixes #1|##\[|<!-- dawnpatrol:inbox|\[skip ci\]", text)
    for text in (printed.stdout, printed.stderr, as_json.stdout):
        assert not re.search(r"(?m)##\[|^\s*::", text)
    everything = hosted.origin.git("log", "--patch", "--all") + as_json.stdout + hosted.pull.body + hosted.inbox.body
    assert secret not in everything
    assert hosted.hub.token not in everything
