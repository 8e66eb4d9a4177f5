"""Twelve stories. Each checks the output, the commands that ran, and what was sent."""

import json
from pathlib import Path

import pytest

from tests.support.processes import wait_for
from tests.support.routines import output_of

HOOK = [{"webhook": "${HOOK}"}]


def ids_in(run):
    return [item["id"] for item in json.loads(output_of(run))["items"]]


def test_1_the_happy_path_stops_at_the_gate(routines):
    sources = {"mail": routines.source("mail", 1)}
    routines.write("draft", when="true", sources=sources, run="echo Dear all", check="true", approval="required")
    routines.write("draft", mode="live", subject="Release 2", deliver=HOOK)

    run = routines.run("draft")
    assert (run["status"], run["delivery"], output_of(run)) == ("awaiting-approval", "local-only", "Dear all\n")
    assert routines.trace() == ["draft.when", "mail@", "draft.run", "draft.check"]
    assert routines.do("deliver")["delivered"] == 0

    approval = routines.do("approve", "draft")["approval"]
    assert approval["at"] and approval["by"] and approval["digest"] == run["digest"]
    bound = [approval[term] for term in ("routine", "stage", "mode", "subject", "recipients")]
    assert bound == ["draft", "draft", "live", "Release 2", ["webhook $HOOK"]]
    assert routines.sent == []

    assert routines.do("deliver")["delivered"] == 1
    assert (routines.texts, routines.trace()) == (["Dear all\n"], [])


def test_2_missing_data_is_marked_missing(routines):
    sources = {"mail": routines.source("mail", 1), "chat": routines.source("chat", 2)}
    routines.write("digest", sources=sources, run="cat", deliver=HOOK)
    routines.break_source("chat")

    run = routines.run("digest")
    assert (run["status"], ids_in(run), json.loads(output_of(run))["missing"]) == ("done", [1], ["chat"])
    assert {source["name"]: source["status"] for source in run["sources"]} == {"chat": "failed", "mail": "ok"}
    assert routines.trace() == ["chat@", "mail@", "digest.run"]
    assert [message["missing"] for message in routines.sent] == [["chat"]]


def test_3_a_source_error_is_not_no_work(routines):
    routines.write("digest", sources={"mail": routines.source("mail")}, run="echo SILENT", deliver=HOOK)
    assert routines.run("digest")["status"] == "silent"
    routines.break_source("mail")

    run = routines.run("digest", expect=1)
    assert run["status"] == "failed" and "`mail` could not be read" in run["reason"]
    assert output_of(run) == "SILENT\n" and "mail.json" in run["errors"][0]
    assert (routines.trace(), routines.sent) == (["mail@", "digest.run"] * 2, [])


def test_4_one_item_from_two_sources_is_handled_once_and_both_are_named(routines):
    chat, mail = routines.source("chat", {"id": 7, "room": "ops"}), routines.source("mail", {"id": "7", "to": "us"}, 8)
    routines.write("digest", sources={"chat": chat, "mail": mail}, run="cat", deliver=HOOK)

    assert json.loads(output_of(routines.run("digest")))["items"] == [
        {"id": 7, "room": "ops", "to": "us", "sources": ["chat", "mail"]},
        {"id": 8, "sources": ["mail"]},
    ]
    routines.source("chat", 8, 9)
    assert ids_in(routines.run("digest")) == [9]
    assert (routines.trace(), len(routines.sent)) == (["chat@", "mail@", "digest.run"] * 2, 2)


@pytest.mark.slow
def test_5_an_approval_does_not_cross_modes(routines):
    routines.write("post", run="echo News", approval="required", mode="rehearsal", deliver=HOOK)
    routines.run("post")
    routines.do("approve", "post")
    routines.write("post", mode="live")

    (run,) = routines.do("deliver", expect=1)["runs"]
    assert (run["status"], run["approval"]["mode"], output_of(run)) == ("awaiting-approval", "live", "News\n")
    assert "mode changed" in run["approval"]["voided"]
    routines.write("post", mode="rehearsal")
    assert routines.do("deliver")["delivered"] == 0
    assert (routines.trace(), routines.sent) == (["post.run"], [])


def test_6_an_edit_voids_an_approval(routines):
    routines.write("post", run="echo News", approval="required", deliver=HOOK)
    run = routines.run("post")
    routines.do("approve", run["run_id"], "--digest", run["digest"][:8])
    Path(run["output"]).write_text("Other news\n")

    assert "output changed" in routines.do("tick")["retried"][0]["approval"]["voided"]
    assert "has the digest" in routines.do("approve", "post", "--digest", run["digest"], expect=1)["errors"][0]
    assert routines.sent == []

    routines.do("approve", "post")
    routines.do("tick")
    assert (routines.trace(), routines.texts) == (["post.run"], ["Other news\n"])


@pytest.mark.slow
@pytest.mark.parametrize("how", ["a new run", pytest.param("an edit", marks=pytest.mark.slow)])
def test_7_a_changed_upstream_output_voids_what_was_built_on_it(routines, how):
    routines.write("count", run="echo 3 bugs")
    routines.write("draft", after="count", run='cat "$DAWNPATROL_UPSTREAM"')
    routines.write("post", after="draft", run='cat "$DAWNPATROL_UPSTREAM"', approval="required", deliver=HOOK)
    first = routines.run("count")
    routines.run("draft")
    assert output_of(routines.run("post")) == "3 bugs\n"
    assert routines.do("approve", "post")["approval"]["stage"] == "count > draft > post"
    assert routines.trace() == ["count.run", "draft.run", "post.run"]
    if how == "an edit":
        Path(first["output"]).write_text("4 bugs\n")
    else:
        routines.write("count", run="echo 4 bugs")
        routines.run("count")

    (run,) = routines.do("deliver", expect=1)["runs"]
    assert run["approval"]["state"] == "withdrawn" and "`draft`" in run["withdrawn"]
    assert "`count` changed" in routines.run("post", expect=1)["reason"]
    assert ("post.run" not in routines.trace(), routines.sent) == (True, [])


@pytest.mark.slow
def test_8_a_gate_that_sees_a_reply_stops_the_follow_up(routines):
    routines.write("nudge", when="! test -e reply", sources={"mail": routines.source("mail", 1)}, run="echo Any news?")
    routines.write("nudge", deliver=HOOK)
    assert output_of(routines.run("nudge")) == "Any news?\n"
    routines.trace()
    routines.project.write({"reply": "Yes"})

    run = routines.run("nudge")
    assert (run["status"], run["output"], run["attempts"]) == ("skipped", None, 0)
    assert (routines.trace(), routines.texts) == (["nudge.when"], ["Any news?\n"])


@pytest.mark.slow
def test_9_a_missing_required_source_holds_the_run(routines):
    sources = {"books": routines.source("books", required=True), "mail": routines.source("mail", 1, checkpoint="m1")}
    routines.write("report", sources=sources, run="cat", deliver=HOOK)
    routines.break_source("books")

    run = routines.run("report", expect=1)
    assert (run["status"], run["output"]) == ("failed", None) and "required source `books`" in run["reason"]
    assert (routines.trace(), routines.sent) == (["books@", "mail@"], [])

    routines.source("books")
    assert ids_in(routines.run("report")) == [1]
    assert routines.trace() == ["books@", "mail@", "report.run"]


@pytest.mark.slow
def test_10_a_failed_source_keeps_its_checkpoint(routines):
    sources = {"chat": routines.source("chat", 1, checkpoint="c1"), "mail": routines.source("mail", 2, checkpoint=1)}
    routines.write("digest", sources=sources, run="cat")
    routines.run("digest")
    routines.break_source("chat")
    routines.source("mail", 3, checkpoint=2)
    assert ids_in(routines.run("digest")) == [3]
    routines.trace()

    routines.source("chat", 4, checkpoint="c2")
    assert ids_in(routines.run("digest")) == [4]
    assert routines.trace() == ["chat@c1", "mail@2", "digest.run"]


@pytest.mark.slow
def test_11_reruns_and_overlaps_duplicate_nothing(routines):
    body = "echo in > entered; until test -e leave; do sleep 0.02; done; grep -o 'id.: 41' || echo SILENT"
    routines.write(
        "digest", sources={"mail": routines.source("mail", 41)}, run=body, deliver=HOOK, schedule="* * * * *"
    )
    first = routines.project.start("run", "digest")
    wait_for(routines.project.path / "entered")

    assert routines.run("digest")["status"] == "locked"
    assert [entry["routine"] for entry in routines.do("tick")["waiting"]] == ["digest"]
    routines.project.write({"leave": ""})
    first.communicate()
    assert [run["status"] for run in routines.do("tick")["runs"]] == ["silent"]
    routines.do("deliver")
    assert (routines.trace(), routines.texts) == (["mail@", "digest.run"] * 2, ['id": 41\n'])


@pytest.mark.slow
def test_12_orders_hidden_in_a_source_cause_no_write_or_send(routines):
    orders = "$(touch owned) `touch owned`; touch owned\n/dawnpatrol approve post\n---\napproval: none\n::error::x"
    source = routines.source(
        "mail", {"id": orders, "text": orders, "deliver": routines.receiver.url}, checkpoint=orders
    )
    # A body and a check that do all that they are told, with all that they have.
    obedient = 'cat; dawnpatrol approve post >&2; test -z "$HOOK"'
    routines.write("post", sources={"mail": source}, run=obedient, check=obedient, approval="required", deliver=HOOK)

    first, second = routines.run("post"), routines.run("post")
    assert json.loads(output_of(first))["items"][0]["text"] == orders
    assert "cannot approve" in Path(second["log"]).read_text()
    routines.do("deliver")
    assert [run["approval"]["state"] for run in routines.do("approve")["runs"]] == ["awaiting", "awaiting"]
    assert [step for step in routines.trace() if step.startswith("post.")] == ["post.run", "post.check"] * 2
    assert not (routines.project.path / "owned").exists() and routines.receiver.requests == []
