"""`dawnpatrol report`: what the page says, and what it keeps to itself."""

from datetime import timedelta
from pathlib import Path

import pytest

from state.models.cause import RootCause
from state.models.ledger import Ledger
from state.models.triage_state import TriageState
from state.models.work import LaneResult, Spend, Work
from tests.dawnpatrol.report import states
from tests.dawnpatrol.report.support import report
from tests.support.hosted import STATE_BRANCH
from tests.support.logs import PORT, SLUG

pytestmark = pytest.mark.draft_at_once

TOKEN = "ghp_" + "a1B2" * 9


def figures(facts):
    return {chart["name"]: (chart["headline"], chart["sample"]) for chart in facts["charts"]}


def test_with_no_state_it_says_so_and_leaves_no_trace(project):
    facts, text = report(project)
    assert (facts["state_at"], facts["needs"], "Nothing has run yet" in text) == (None, [], True)
    assert [(chart["sample"], chart["columns"]) for chart in facts["charts"]] == [(0, [])] * 4
    assert (project.git("status", "--porcelain", "--ignored"), project.git("for-each-ref", "refs/dawnpatrol")) == (
        "",
        "",
    )


@pytest.mark.parametrize("out", [".", "README.md/index.html"])
def test_a_place_that_cannot_be_written_is_named(project, out):
    assert "--out" in project.run("report", "--out", out, expect=2).stderr


def test_a_cause_leads_its_finding_as_text(project):
    cause = RootCause(kind="order", summary=states.HOSTILE, proven=True)
    finding = states.red("f1", work=Work(result=LaneResult(base="a" * 40, cause=cause)))
    states.store(project, TriageState(Ledger(findings=(finding,))))
    facts, _ = report(project, "--local")
    first = facts["findings"][0]["evidence"][0]
    assert (first["text"], first["basis"]) == (states.HOSTILE, "observed")
    assert "<script>window.ran" not in Path(facts["path"]).read_text()


def test_troubles_come_first_and_nothing_is_quoted(project):
    project.commit(states.NIGHTLY)
    states.store(project, *states.troubled())
    facts, text = report(project, "--local", "--out", "site/new/index.html")
    assert [(need["kind"], need["basis"], need["command"]) for need in facts["needs"]] == [
        ("pause", "observed", "dawnpatrol resume --local"),
        ("heartbeat", "inferred", "dawnpatrol doctor --local"),
        ("source", "observed", "dawnpatrol triage --local"),
        ("suspect", "inferred", ""),
        ("stalled", "observed", "dawnpatrol retry f3 --local"),
        ("draft", "not checked", ""),
    ]
    assert ["issues was skipped" in gap for gap in facts["not_checked"]] == [True]
    assert figures(facts) == {
        "runs": ("3 runs", 3),
        "spend": ("At least $1.25", 1),
        "red-to-draft": ("5 h median", 3),
        "merged": ("25% merged", 4),
    }
    assert "1 still open, 1 whose end was not seen" in text
    assert (states.QUOTED in text, "javascript:" in text) == (False, False)


@pytest.mark.slow
def test_a_title_from_an_earlier_failures_log_is_not_shown(project):
    returned = [states.red(name, episode=2).but(problem=None) for name in ("f1", "7")]
    closed = states.issue(8, "The port is text").but(state="gone", links=())
    stalled = states.red("f2", state="stalled", note="Gave up (claude: rejected)")
    states.store(project, TriageState(Ledger(findings=(*returned, stalled, closed)), runs=(states.run(1),)))
    facts, text = report(project)
    titles = {finding["id"]: finding["title"] for finding in facts["findings"]}
    assert [titles[name] for name in ("f1", "7", "8")] == ["Finding f1", "Finding 7", "The port is text"]
    assert (facts["needs"][0]["detail"], states.QUOTED in text) == ("Gave up (claude: …)", False)
    assert report(project, "--with-logs")[0]["findings"][0]["title"] == states.QUOTED


@pytest.mark.slow
def test_own_words_with_a_colon_are_shown_whole_and_a_sources_output_is_not(project):
    source = f"echo 'a: {states.QUOTED} It said: {states.QUOTED}' >&2; exit 3"
    routine = f'---\nrun: echo hello\nsources:\n  feed:\n    run: "{source}"\n  prose:\n    run: echo hello\n---\n'
    project.commit({".github/routines/note.md": routine})
    project.run("run", "note", expect=None)
    facts, text = report(project)
    feed, prose = (need["detail"] for need in facts["needs"] if need["kind"] == "source")
    assert (feed, states.QUOTED in text) == ("Source `feed` exited with 3.", False)
    assert prose.endswith('one object: {"items": [{"id": ...}], "checkpoint": ...}.')
    assert f"It said: a: {states.QUOTED} It said: " in report(project, "--with-logs")[1]


@pytest.mark.slow
def test_what_a_failed_notifier_said_is_shown_only_if_asked(project, tmp_path):
    notifier = tmp_path / "notifier" / "notify-send"
    notifier.parent.mkdir()
    notifier.write_text(f"#!/bin/sh\necho {states.QUOTED} >&2\nexit 1\n")
    notifier.chmod(0o755)
    project.env["PATH"] = f"{notifier.parent}:{project.env['PATH']}"
    project.commit({".github/routines/note.md": "---\nrun: echo hello\ndeliver: desktop\n---\n"})
    project.run("run", "note", expect=1)
    assert [states.QUOTED in report(project, *flags)[1] for flags in ([], ["--with-logs"])] == [False, True]


@pytest.mark.parametrize(("days", "headline"), [(3, "At least $2.00"), (40, "$2.00")])
def test_a_lane_that_broke_off_makes_only_its_own_periods_spend_uncertain(project, days, headline):
    at = states.ago(days=days)
    lost = Spend(id="s", finding="f1", round="1", at=at, until=at, attempts=1, dollars=1)
    states.store(project, TriageState(Ledger(spending=(lost,)), runs=(states.run(1, attempts=1, cost=2),)))
    assert figures(report(project)[0])["spend"] == (headline, 1)


@pytest.mark.slow
def test_ten_thousand_findings_make_a_small_page_that_keeps_what_matters(project):
    backlog = [states.issue(number, f"Thing {number} is broken " * 4) for number in range(1, 9961)]
    stalled = [states.red(f"f{number}", state="stalled") for number in range(40)]
    states.store(project, TriageState(Ledger(findings=(*backlog, *stalled)), runs=(states.run(1, attempts=1),)))
    facts, text = report(project)
    assert Path(facts["path"]).stat().st_size < 300_000
    assert (facts["states"], facts["need_count"], len(facts["needs"])) == ({"inbox": 9960, "stalled": 40}, 40, 15)
    assert [f["id"] for f in facts["findings"]] == [f.id for f in (*backlog[:160], *stalled)]
    assert "9,800 more are not listed" in text
    assert figures(facts)["spend"] == ("Not measured", 0)


@pytest.mark.slow
def test_a_workflow_that_stopped_and_a_damaged_history_are_seen_without_the_api_or_a_token(hosted):
    hosted.push({".github/workflows/dawnpatrol.yml": 'on:\n  schedule:\n    - cron: "17 6 * * *"\njobs: {}\n'})
    # Its title is from an earlier log than its failure, and is not its issue's.
    ended = states.red("7", state="passed", links=states.issue(7, "").links).but(title=f"Earlier {states.QUOTED}")
    states.store(hosted.maintainer, TriageState(Ledger(findings=(ended,)), runs=(states.run(5),)))
    hosted.maintainer.git("push", "origin", f"refs/dawnpatrol/local:refs/heads/{STATE_BRANCH}")
    hosted.commit_to(STATE_BRANCH, {"history.json": "{"})
    clone = hosted.clone()
    del clone.env["GITHUB_TOKEN"]
    facts, text = report(clone)
    assert [need["title"] for need in facts["needs"]] == ["The heartbeat of triage seems dead"]
    assert (facts["routines"][0]["next_at"][11:16], hosted.hub.requests) == ("06:17", [])
    assert [step["text"] for step in facts["findings"][0]["history"]] == ["Passed"]
    assert ("history.json could not be read" in text, states.QUOTED in text) == (True, False)


@pytest.mark.slow
def test_a_story_on_github_is_told_without_its_logs_or_output_unless_asked(hosted, routines):
    routines.write("notes", run="echo private-news", approval="required", deliver=["${HOOK}"])
    routines.write("digest", run="echo private-news", deliver=["${HOOK}"], schedule="30 7 * * *")
    hosted.hub.add_issue("<script>alert(1)</script>", author="stranger")
    hosted.ci((SLUG, f"ValueError: private-line {TOKEN}"), PORT)
    hosted.hub.advance(timedelta(hours=6))
    first = hosted.morning()
    waiting, fixed = first.about(SLUG), first.about(PORT)
    hosted.hub.advance(timedelta(days=1))
    hosted.hub.merge(fixed["lane"]["pr"])
    hosted.ci((SLUG, f"ValueError: private-line {TOKEN}"), passed=4)
    hosted.hub.advance(timedelta(hours=1))
    clone = hosted.clone()
    clone.triage()
    routines.receiver.down = True
    clone.run("run", "digest", expect=1)
    held = clone.run("run", "notes", "--json").json

    before = hosted.branches[STATE_BRANCH]
    hosted.hub.requests.clear()
    facts, text = report(hosted.clone())
    assert (hosted.hub.requests, hosted.branches[STATE_BRANCH]) == ([], before)
    approval, delivery, draft = facts["needs"]
    assert (approval["command"], delivery["command"]) == (f"dawnpatrol approve {held['run_id']}", "dawnpatrol deliver")
    assert draft["url"].endswith(f"/pull/{waiting['lane']['pr']}")
    (history,) = [finding["history"] for finding in facts["findings"] if finding["id"] == fixed["id"]]
    steps = [step["text"] for step in history]
    assert steps[0].startswith("Went red") and steps[-1].startswith("Passed")
    assert steps[-2] == f"Draft {fixed['lane']['pr']} merged"
    assert (figures(facts)["red-to-draft"], figures(facts)["merged"]) == (("6 h median", 2), ("100% merged", 1))
    assert {r["name"]: (r["next_at"] or "")[11:16] for r in facts["routines"]} == {
        "triage": "",
        "digest": "07:30",
        "notes": "",
    }
    assert "&lt;script&gt;alert(1)" in text

    private = ("private-line", "private-news", TOKEN, routines.receiver.url, hosted.hub.token)
    assert [words for words in private if words in text] == []
    for flag, shown in (("--with-logs", "private-line"), ("--with-output", "private-news")):
        text = report(clone, flag)[1]
        assert [words for words in private if words in text] == [shown]
