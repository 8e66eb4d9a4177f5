"""Something changes between two steps. Nothing is lost, and nothing unapproved is sent."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.processes import wait_for
from tests.support.routines import everything_in, output_of

pytestmark = pytest.mark.slow

HOOK = [{"webhook": "${HOOK}"}]
PASS_ON = 'cat "$DAWNPATROL_UPSTREAM"'


def ids_in(text):
    return [item["id"] for item in json.loads(text)["items"]]


def test_an_address_that_was_not_set_at_first_is_bound_once_it_is(routines):
    routines.write("post", run="echo News", approval="required", deliver="${LATER}")
    routines.run("post")
    routines.do("approve", "post", env={"LATER": routines.receiver.url + "/staging"})
    routines.do("deliver", env={"LATER": routines.receiver.url + "/live"}, expect=1)
    assert routines.receiver.requests == []


def test_a_secret_that_env_names_reaches_neither_the_output_nor_the_state(routines):
    source = """echo "{\\"items\\": [], \\"checkpoint\\": \\"next?k=$TRACKER_KEY\\"}" """
    routines.write("look", env=["TRACKER_KEY", "TEAM"], sources={"api": source}, run="echo $TRACKER_KEY $TEAM")
    run = routines.run("look", env={"TRACKER_KEY": "opaque-value", "TEAM": "the-widget-team"})
    assert output_of(run) == "[redacted] the-widget-team\n" and "secret in its checkpoint" in run["errors"][0]
    assert "opaque-value" not in everything_in(routines.project)


def test_a_clone_with_older_files_voids_nothing(hosted, routines):
    routines.write("digest", run="echo News")
    routines.write("post", run="echo Post", approval="required", subject="Week 1", deliver=HOOK)
    hosted.push()
    stale = hosted.clone()
    routines.write("digest", deliver=HOOK)
    routines.write("post", subject="Week 2")
    hosted.push()
    home = hosted.clone()
    routines.receiver.fail(503)
    for command in (("run", "digest"), ("run", "post"), ("approve", "post")):
        home.run(*command, expect=None)

    for command in ("approve", "runs", "deliver"):
        stale.run(command, expect=None)
    assert routines.sent == []
    home.run("deliver")
    assert routines.texts == ["News\n", "Post\n"]


def test_a_copy_of_a_clone_leaves_the_first_ones_run_alone(hosted, routines):
    routines.write("slow", run="echo in > entered; until test -e leave; do sleep 0.02; done")
    hosted.push()
    first = hosted.clone()
    first.run("runs")
    copy = first.at(shutil.copytree(first.path, first.path.with_name("copy"), symlinks=True))
    child = first.start("run", "slow", "--json")
    wait_for(first.path / "entered")
    copy.run("runs")
    first.write({"leave": ""})
    assert json.loads(child.communicate()[0])["status"] == "done"


def test_a_degraded_triage_delivers_its_news_and_says_what_is_missing(hosted, routines):
    routines.write("triage", deliver=HOOK)
    hosted.push()
    hosted.hub.add_issue("Login crashes", labels=["bug"])
    hosted.hub.fail("GET", "/actions/", 403)
    run = hosted.clone().run("run", "triage", "--json", expect=1).json
    assert (run["status"], run["triage_status"], run["delivery"]) == ("failed", "degraded", "delivered")
    assert [("Login crashes" in message["text"], message["missing"]) for message in routines.sent] == [
        (True, ["actions"])
    ]


def test_a_bad_triage_file_does_not_keep_its_end_from_being_reported(routines):
    routines.project.write({".github/dawnpatrol.yml": "test: 'true'\nreport_to: ${HOOK}"})
    routines.write("triage", delivr=HOOK)
    assert routines.project.run("triage", expect=1).stderr.endswith("Did you mean `deliver`?\n")
    assert [message["status"] for message in routines.sent] == ["silent"]


@pytest.mark.parametrize("when", ["during its body", "while it awaits approval"])
def test_an_output_that_is_withdrawn_gives_its_items_back(routines, when):
    routines.write("count", run="cat number")
    meanwhile = "test -e once || { touch once; printf 2 > number; dawnpatrol run count >&2; }; "
    body = (meanwhile if when == "during its body" else "") + "cat"
    sources = {"mail": routines.source("mail", 1, checkpoint="m1")}
    routines.write("post", after="count", sources=sources, run=body, approval="required")
    routines.project.write({"number": "1"})
    routines.run("count")
    first = routines.run("post", expect=int(when == "during its body"))
    routines.project.write({"number": "2"})
    routines.run("count")
    routines.trace()

    assert ids_in(output_of(routines.run("post"))) == [1] and routines.trace() == ["mail@", "post.run"]
    assert routines.record(first)["status"] == ("failed" if when == "during its body" else "skipped")


def test_a_message_under_way_outlives_a_newer_upstream_output(routines):
    routines.write("collect", run="cat data")
    routines.write("post", after="collect", run=PASS_ON, deliver=HOOK)
    routines.receiver.fail(503)
    for data in ("one", "two"):
        routines.project.write({"data": data})
        routines.run("collect")
        routines.run("post", expect=None)
    routines.do("deliver")
    assert sorted(routines.texts) == ["one", "two"]


def test_an_approval_that_is_asked_for_during_a_tick_is_needed(routines):
    routines.write("a", schedule="* * * * *", run="sed -i 's/^schedule/approval: required\\n&/' .github/routines/b.md")
    routines.write("b", schedule="* * * * *", run="echo News", deliver=HOOK)
    assert [run["status"] for run in routines.do("tick")["runs"]] == ["done", "awaiting-approval"]
    assert routines.receiver.requests == []


def test_one_key_never_carries_two_messages(routines):
    routines.write("digest", run="echo News", subject="Monday", deliver=HOOK)
    routines.receiver.lose_reply()
    output = Path(routines.run("digest", expect=1)["output"])
    output.write_text("Unchecked\n")
    assert "was edited" in routines.project.run("deliver", expect=1).stderr
    output.write_text("News\n")
    routines.write("digest", subject="Tuesday")
    routines.do("deliver")
    first, second = routines.receiver.requests
    assert first.body == second.body


def test_an_output_whose_routine_is_gone_waits_until_it_is_dropped(routines):
    routines.write("digest", run="echo News", deliver=HOOK)
    routines.receiver.fail(503)
    run = routines.run("digest", expect=1)
    routines.project.write({".github/routines/digest.md": None})
    assert f"approve {run['run_id']} --reject" in routines.project.run("deliver", expect=1).stderr
    routines.do("approve", run["run_id"], "--reject")
    assert routines.do("deliver")["runs"] == []


def test_what_was_delivered_stays_approved(routines):
    routines.write("post", run="echo News", approval="required", subject="Week 1", deliver=HOOK)
    run = routines.run("post")
    routines.do("approve", "post")
    routines.do("deliver")
    routines.write("post", subject="Week 2")
    assert routines.do("approve")["runs"] == [] and routines.record(run)["approval"]["subject"] == "Week 1"


def test_a_later_stage_does_not_fall_a_day_behind(routines):
    routines.write("collect", schedule="5 9 * * *", run="cat day")
    routines.write("post", after="collect", schedule="0 9 * * *", run=PASS_ON, deliver=HOOK)
    for day in (4, 5, 6):
        routines.project.write({"day": str(day)})
        for minute in (0, 5):
            routines.do("tick", at=datetime(2027, 1, day, 9, minute, tzinfo=UTC))
        assert routines.texts[-1] == str(day)


def test_an_event_takes_a_chain_through_its_gate_and_fails_where_it_cannot_wait(routines):
    routines.write("draft", run="cat words", approval="required", events=["release"])
    routines.write("polish", after="draft", events=["release"], run=PASS_ON)
    routines.write("post", after="polish", events=["release"], run=PASS_ON, deliver=HOOK)
    assert "send it again" in routines.do("tick", "--event", "release", expect=1)["runs"][1]["errors"][0]

    routines.project.write({"words": "Draft"})
    routines.do("tick", "--event", "release")
    assert routines.do("tick")["runs"] == []
    routines.do("approve", "draft")
    assert [len(routines.do("tick")["runs"]) for _ in range(2)] == [2, 0] and routines.texts == ["Draft"]


def test_a_draft_that_a_newer_one_replaces_gives_its_items_back_and_a_used_one_does_not(routines):
    routines.write("draft", sources={"log": routines.source("log")}, run="cat", approval="required")
    routines.write("post", after="draft", run=PASS_ON, deliver=HOOK)
    for week in (1, 2, 3, 4):
        routines.source("log", *range(1, week + 1))
        draft = routines.run("draft")
        if week == 1:
            forgotten = draft
            continue
        routines.do("approve", "draft")
        routines.run("post")
        if week == 2:
            assert "took its place" in routines.do("approve", forgotten["run_id"], expect=1)["errors"][0]
    assert [ids_in(text) for text in routines.texts] == [[2], [1, 3], [4]]


def test_a_target_that_is_down_gets_one_try_in_a_tick(routines):
    routines.write("digest", run="echo News", deliver=HOOK)
    routines.receiver.down = True
    for _ in range(3):
        routines.run("digest", expect=1)
    routines.do("tick", env={"DAWNPATROL_CLOCK_OFFSET": "3600"}, expect=1)
    assert len(routines.receiver.requests) == 4


def test_a_character_cut_in_half_spoils_only_itself(routines):
    routines.write("digest", run="printf 'café '; printf 'สวัสดี' | head -c 4")
    assert output_of(routines.run("digest")) == "café ส\ufffd"


def test_a_check_that_quotes_an_unapproved_output_does_not_pass_it_on(routines):
    routines.project.write({".github/dawnpatrol.yml": "report_to: ${HOOK}"})
    routines.write("post", run="echo Embargoed", check="cat; exit 1", approval="required")
    assert "Embargoed" in routines.run("post", expect=1)["errors"][0]
    assert routines.sent and "Embargoed" not in json.dumps(routines.sent)
