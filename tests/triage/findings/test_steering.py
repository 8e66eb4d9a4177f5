"""What each of a maintainer's commands does to a finding."""

import pytest

from tests.triage.findings.builders import (
    DAY,
    NOW,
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

ID = only(red()).id


def reply(stored):
    return stored.ledger.commands[-1].reply


def test_go_covers_the_issues_text_and_acts_once():
    after = morning(reported(1), commands("go"))
    assert (only(after).work.go, reply(after)) == (
        {1: issue(1).text_digest},
        "Finding 1 gets a lane as soon as there is room.",
    )
    undone = changed(after, work=only(reported(1)).work)
    assert morning(undone, commands("go")) == undone


@pytest.mark.parametrize(("writers", "covered"), [({}, []), ({"ann": True}, [1])])
def test_go_covers_no_text_that_a_stranger_has_changed_since_the_last_run(writers, covered):
    after = morning(reported(1), listed(issue(1, body="Edited"), writers=writers), commands("go"))
    assert list(only(after).work.go) == covered


@pytest.mark.parametrize("state", ["vetoed", "stalled", "claimed"])
def test_go_does_not_override(state):
    finding = only(morning(changed(reported(1), state=state), commands("go")))
    assert (finding.state, finding.work.go) == (state, None)


def test_a_go_that_was_answered_before_the_ledger_was_lost_only_wakes():
    finding = only(morning(changed(reported(1), state="ignored"), commands("go", is_replay=True)))
    assert (finding.state, finding.work.go) == ("inbox", None)


@pytest.mark.parametrize(("line", "days"), [("snooze", 7), ("snooze for 2d", 2)])
def test_a_snooze_ends_on_time(line, days):
    snoozed = morning(reported(1), commands(line))
    assert [only(morning(snoozed, now=NOW + n * DAY)).state for n in (days - 1, days)] == ["snoozed", "inbox"]


def test_ignore_outlasts_the_episode_until_go():
    returned = morning(morning(red(), commands(f"ignore {ID}")), ci(run(2, job()), run(3, job(SLUG))))
    assert (only(returned).state, only(returned).episode) == ("ignored", 2)
    woken = only(morning(returned, commands(f"go {ID}")))
    assert (woken.state, woken.ignored) == ("inbox", "")


@pytest.mark.parametrize(
    ("state", "lane", "expected"),
    [
        ("vetoed", {"pr_state": "closed"}, ("inbox", 1, True)),
        ("vetoed", {"pr_state": "closed", "taken_over": True}, ("vetoed", 1, False)),
        ("stalled", {"pr_state": "merged"}, ("inbox", 2, False)),
    ],
)
def test_retry_on_the_drafts_thread(state, lane, expected):
    finding = only(morning(with_draft(red(), state=state, **lane), commands("retry", thread=7)))
    assert (finding.state, finding.episode, finding.work.requested) == expected


def test_a_remark_names_no_finding():
    assert states(morning(reported(1, 2), commands("ignore this, unlike #2"))) == {"1": "ignored", "2": "inbox"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("merge", "The commands are"),
        ("ignore 1 9", "9 is not an open finding"),
        ("ignore 1x", "1x is not a finding's id"),
        ("snooze 3", "with a unit"),
        ("join 1 1", "one finding already"),
        ("split 1", "Name an issue or failure that is joined"),
    ],
)
def test_a_refusal_changes_nothing(line, words):
    after = morning(reported(1), commands(line))
    assert (after.ledger.findings, after.ledger.commands[-1].refused) == (reported(1).ledger.findings, True)
    assert words in reply(after)


def test_a_pause_outlasts_the_commands_that_are_forgotten():
    ledger = morning(None, commands("pause", *(f"help {number}" for number in range(205)))).ledger
    assert (ledger.paused, len(ledger.commands)) == (True, 201)
