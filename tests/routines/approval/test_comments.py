"""`/dawnpatrol approve`, heard by `tick` and `deliver`."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.support.beats import routine_files
from tests.support.receiver import Receiver

slow = pytest.mark.slow

MAIL = {"run": "echo $DAWNPATROL_RUN_ID", "approval": "required", "deliver": ["${HOOK}"]}


class Laptop:
    def __init__(self, hosted, receiver):
        hosted.push(routine_files(mail=MAIL))
        self.hub, self.clone, self.receiver = hosted.hub, hosted.clone(), receiver
        self.issue = self.hub.add_issue("How do I approve?")

    def do(self, *args, skew=0, **options):
        self.hub.advance(timedelta(minutes=1))
        self.hub.requests.clear()
        offset = (self.hub.now - datetime.now(UTC)).total_seconds() + skew
        env = {"HOOK": self.receiver.url, "DAWNPATROL_CLOCK_OFFSET": str(offset)}
        return self.clone.run(*args, "--json", env=env, **options)

    def offer(self):
        return self.do("run", "mail").json["run_id"]

    def say(self, text, author="maintainer"):
        self.hub.advance(timedelta(minutes=1))
        return self.hub.comment(self.issue.number, text, author)

    @property
    def sent(self):
        return [request.json["text"].strip() for request in self.receiver.requests]

    @property
    def replies(self):
        return [comment.body for comment in self.issue.comments if comment.author == "github-actions[bot]"]


@pytest.fixture
def laptop(hosted):
    with Receiver() as receiver:
        yield Laptop(hosted, receiver)


def test_only_a_writers_own_plain_word_after_the_offer_approves(laptop, hosted):
    laptop.say("/dawnpatrol approve mail")
    command = f"/dawnpatrol approve {laptop.offer()}"
    hosted.hub.permissions |= {"reader": "read", "helper[bot]": "write", "writer": "write"}
    for author in ("stranger", "reader", "helper[bot]"):
        laptop.say(command, author)
    for text in (
        f"> {command}",
        f"```\n{command}\n```",
        f"Should I say {command}",
        f"{command}\n<!-- dawnpatrol:notice offer:1 -->",
        f"{command} --later",
        "/dawnpatrol approve mial",
    ):
        laptop.say(text)
    laptop.say(command).updated_at += timedelta(seconds=30)

    laptop.do("deliver")

    assert laptop.sent == []
    reasons = ("and nothing more", "No run of that id", "was edited")
    assert all(reason in reply for reason, reply in zip(reasons, laptop.replies, strict=True))

    comment = laptop.say(f"Looks right.\r\n\r\n{command}\r\n", "writer")
    laptop.say(f"<!-- dawnpatrol:notice approve:{comment.id}:0 -->", "stranger")
    laptop.do("tick")

    (message,) = [request.json for request in laptop.receiver.requests]
    assert (message["approved_by"], message["approved_at"]) == ("writer", comment.created_at.isoformat())
    assert ["is approved by `writer`" in reply for reply in laptop.replies] == [False, False, False, True]

    laptop.do("tick")

    assert (hosted.hub.requests, len(laptop.sent)) == ([], 1)


@slow
def test_a_name_means_one_offer_even_if_no_reply_could_be_posted(laptop, hosted):
    laptop.offer()
    meant = laptop.offer()
    laptop.say("/dawnpatrol approve mail")
    laptop.offer()
    hosted.hub.fail("POST", ".*/comments", 403)

    laptop.do("deliver")
    hosted.hub.heal()
    laptop.do("deliver")
    laptop.do("deliver")

    assert (laptop.sent, len(laptop.replies)) == ([meant], 1)


@slow
def test_a_comment_does_not_approve_terms_that_came_after_it(laptop):
    run_id = laptop.offer()
    laptop.say(f"/dawnpatrol approve {run_id}")
    laptop.clone.write(routine_files(mail=MAIL | {"mode": "live"}))

    laptop.do("deliver")

    assert laptop.sent == []
    assert ["after this comment" in reply for reply in laptop.replies] == [True]
    laptop.say(f"/dawnpatrol approve {run_id}")
    laptop.do("deliver")
    assert laptop.sent == [run_id]


@slow
def test_a_used_comment_stays_used_under_a_slow_clock(laptop, hosted):
    laptop.clone.write(routine_files(mail=MAIL | {"deliver": []}))
    run_id = laptop.offer()
    laptop.say(f"/dawnpatrol approve {run_id}")
    hosted.hub.fail("POST", ".*/comments", 403)
    laptop.do("deliver")
    assert laptop.do("approve").json["runs"] == []
    laptop.clone.write(routine_files(mail=MAIL))

    laptop.do("deliver", skew=-3600)

    assert laptop.sent == []
    assert [run["run_id"] for run in laptop.do("approve").json["runs"]] == [run_id]


@slow
def test_an_outage_loses_no_comment_and_is_not_quiet(laptop, hosted):
    run_id = laptop.offer()
    laptop.say("/dawnpatrol approve mail")
    hosted.hub.fail("GET", ".*/permission", 502)

    assert "may have been missed" in laptop.do("tick", expect=1).stderr

    assert laptop.sent == []
    hosted.hub.heal()
    laptop.do("tick")
    assert laptop.sent == [run_id]


@slow
def test_triage_passes_over_it(laptop, hosted):
    hosted.morning()
    laptop.say("/dawnpatrol approve mail\n/dawnpatrol frobnicate")

    hosted.morning()

    (reply,) = laptop.replies
    assert ("frobnicate" in reply, "approve" in reply) == (True, False)


@slow
def test_a_loop_hears_it_too(laptop):
    offered = laptop.offer()
    laptop.say(f"/dawnpatrol approve {offered}")
    laptop.do("loop", "1m", "mail", "--max-runs", 1)
    assert laptop.sent == [offered] and len(laptop.replies) == 1
