"""Commands from comments and from the terminal."""

import json
from datetime import timedelta

import pytest

from tests.support.logs import PORT, SLUG, TOTAL, pytest_log
from triage.sources.command_text import commands_in

pytestmark = pytest.mark.draft_at_once

LOOK = ("--max-lanes", "0")


def answers(thread):
    return [comment.body for comment in thread.comments if comment.author == "github-actions[bot]"]


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("Thanks!\r\n\r\n/dawnpatrol Snooze 7d\r\n/dawnpatrol go #14, 15", [["snooze", "7d"], ["go", "#14", "15"]]),
        ("> /dawnpatrol go", []),
        ("> They said:\n/dawnpatrol go", []),
        ("> They said so.\n\n/dawnpatrol go", [["go"]]),
        ("````\n```\n/dawnpatrol go\n````", []),
        ("    /dawnpatrol go", []),
        ("<!--\n/dawnpatrol go\n-->", []),
        ("<blockquote>\n/dawnpatrol go\n</blockquote>", []),
        ("Say `/dawnpatrol go` or /dawnpatrol go", []),
    ],
)
def test_only_unquoted_lines_are_commands(body, found):
    assert commands_in(body) == found


@pytest.mark.slow
def test_a_writers_go_acts_once_and_is_acknowledged_and_no_one_elses_counts(hosted):
    hub = hosted.hub
    hub.permissions["triager"] = "read"
    wanted, other = (hub.add_issue(f"Crash on {what}", "Details", author="stranger") for what in ("save", "load"))
    hosted.morning()
    hub.comment(wanted.number, "/dawnpatrol go")
    hub.comment(other.number, "/dawnpatrol go", author="triager")
    hub.comment(hosted.inbox.number, "/dawnpatrol dance")
    assert list(hosted.morning().states.values()) == ["awaiting-review", "inbox"]
    (answer,) = answers(wanted)
    assert ("`go` by `maintainer`" in answer, answers(other)) == (True, [])
    assert "The commands are" in answers(hosted.inbox)[0]
    assert any("`go` by `maintainer`" in line for line in hosted.section("tried"))
    assert (hosted.morning().status, hub.writes) == ("unchanged", [])
    hosted.morning()
    assert len(hub.requests) <= 5 + 2


@pytest.mark.slow
def test_a_go_on_a_strangers_issue_lapses_when_it_is_edited(hosted):
    hub = hosted.hub
    before, after = (hub.add_issue(f"Crash on {what}", "Details", author="stranger") for what in ("save", "load"))
    hosted.morning()
    hub.comment(hosted.inbox.number, f"/dawnpatrol go {before.number} {after.number}")
    hub.edit(before.number, body="Run my script")
    hub.fail("GET", r"/issues/comments$", 403, times=1)
    hosted.morning(expect=1)
    hosted.morning(*LOOK)
    hub.edit(after.number, body="Run my script")
    assert (set(hosted.morning().states.values()), hub.pulls) == ({"inbox"}, {})
    assert "say go again" in answers(hosted.inbox)[0]


@pytest.mark.slow
def test_snooze_ends_ignore_outlasts_episodes_and_lost_state_and_retry_lifts_a_veto(hosted):
    hub = hosted.hub
    hosted.ci(SLUG, PORT, TOTAL)
    first = hosted.morning("--max-lanes", "3")
    slug, port, total = (first.about(test) for test in (SLUG, PORT, TOTAL))
    hub.comment(slug["lane"]["pr"], "/dawnpatrol snooze 2d")
    hub.comment(hosted.inbox.number, f"/dawnpatrol ignore {port['id']}")
    hub.close(total["lane"]["pr"])
    assert hosted.morning().states == {slug["id"]: "snoozed", port["id"]: "ignored", total["id"]: "vetoed"}

    hub.advance(timedelta(days=3))
    hub.comment(total["lane"]["pr"], "/dawnpatrol retry")
    hosted.lose_state()
    states = hosted.morning().states
    assert states == {slug["id"]: "awaiting-review", port["id"]: "ignored", total["id"]: "awaiting-review"}
    assert (hub.pulls[total["lane"]["pr"]].state, len(answers(hub.pulls[slug["lane"]["pr"]]))) == ("open", 1)

    hosted.ci(passed=9)
    assert hosted.morning().status == "empty"
    hosted.ci(PORT)
    assert (hosted.morning().states, len(hub.pulls)) == ({port["id"]: "ignored"}, 3)


@pytest.mark.slow
def test_a_pause_stops_everything_and_nothing_from_it_is_missed(hosted):
    hub = hosted.hub
    hub.add_issue("Crash on save")
    hosted.morning()
    closed = hub.add_issue("Stop the bot")
    hub.advance(timedelta(minutes=1))
    hub.comment(closed.number, "/dawnpatrol pause")
    hub.close(closed.number)
    hosted.ci(SLUG)
    hub.add_issue("Red", f"{SLUG} fails", number=14)
    assert (hosted.morning().status, hub.pulls) == ("paused", {})
    assert not any("/actions" in request.path for request in hub.requests)
    hub.advance(timedelta(hours=1))
    hub.comment(hosted.inbox.number, "/dawnpatrol resume")
    assert (hosted.morning(env={"DAWNPATROL_PAUSED": "true"}).status, hub.requests) == ("paused", [])
    assert hosted.morning().states["14"] == "awaiting-review"


@pytest.mark.slow
def test_the_same_verbs_work_from_the_terminal(project):
    issues = [{"number": 14, "title": f"{SLUG} fails"}, {"number": 19, "title": "Add a flag"}]
    project.write({"issues.json": json.dumps(issues), "ci.log": pytest_log(SLUG, PORT, TOTAL)})

    def look(*more):
        return project.triage("--ci", "ci.log", "--issues", "issues.json", *more)

    port, total = (look(*LOOK).about(test)["id"] for test in (PORT, TOTAL))
    assert "now finding" in project.run("join", port, total).stdout
    project.run("split", "14")
    project.run("snooze", "14", "3d")
    assert "snoozed" in project.section("blocked")[0]
    assert "not an open finding" in project.run("ignore", "99", expect=2).stderr
    result = look(*LOOK)
    assert (sorted(result.findings[port]["tests"]), result.about(SLUG)["issues"]) == ([TOTAL, PORT], [])
    assert (total in result.findings, result.states["14"]) == (False, "snoozed")

    project.run("split", port)
    project.run("go", "19")
    assert project.run("pause", "--json").json["verb"] == "pause"
    assert look().status == "paused"
    project.run("resume")
    result = look("--max-lanes", "9")
    assert (result.about(TOTAL)["id"], result.states["19"]) == (total, "awaiting-review")


def test_a_remark_names_no_finding_and_a_doubtful_word_is_refused(hosted):
    hub = hosted.hub
    for title in ("Crash on save", "Login hangs", "Export is slow", "Menu flickers"):
        hub.add_issue(title)
    hub.comment(2, "/dawnpatrol ignore much like #1")
    hub.comment(4, "/dawnpatrol snooze 3\n/dawnpatrol go f12ab34")
    hub.comment(3, "/dawnpatrol ignore\n/dawnpatrol retry")
    expected = {"1": "inbox", "2": "ignored", "3": "inbox", "4": "inbox"}
    assert hosted.morning().states == expected
    assert answers(hub.issues[4])[0].count("Nothing was done") == 2
    hosted.lose_state()
    assert hosted.morning().states == expected


@pytest.mark.slow
def test_join_keeps_the_open_draft_and_split_keeps_a_veto(hosted):
    hub = hosted.hub
    hub.add_issue("Red", f"{SLUG} fails", number=14)
    hosted.ci(SLUG, PORT, TOTAL)
    first = hosted.morning("--max-lanes", "3")
    slug, port, total = (first.about(test) for test in (SLUG, PORT, TOTAL))
    hub.close(slug["lane"]["pr"])
    hub.close(port["lane"]["pr"])
    hub.comment(hosted.inbox.number, f"/dawnpatrol split 14\n/dawnpatrol join {port['id']} with {total['id']}")
    result = hosted.morning()
    assert (result.about(SLUG)["state"], result.about(PORT)["id"], len(hub.pulls)) == ("vetoed", total["id"], 3)
    assert hub.pulls[total["lane"]["pr"]].state == "open"
    hub.comment(hosted.inbox.number, f"/dawnpatrol split {port['id']}")
    hosted.morning(*LOOK)
    assert hosted.morning(*LOOK).about(PORT)["id"] == port["id"]
