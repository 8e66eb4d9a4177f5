"""What the inbox and LOOP_STATE.md say of the default branch."""

from types import SimpleNamespace

import pytest

from gateways.github_address import PUBLIC_SERVER
from routines.patrol import inbox_text, news_text
from state.models.ci_history import Streak
from state.models.finding import BLOCKED, OPEN, TrackRecord
from state.models.ledger import ActionsCursor, WorkflowMark
from state.models.reading import Failure
from state.models.work import Culprit, FixingPull, LaneResult, Work
from state.store import loop_state
from tests.triage.plan.builders import DAY, DEFAULTS, NOW, job, lane, ledger, problem, red
from triage.findings.flaky_tests import FlakyEntry
from triage.plan.notify import unannounced

HOSTING = SimpleNamespace(
    web_url="https://example.com/a/b",
    guard=SimpleNamespace(default_branch="main"),
    github=SimpleNamespace(address=SimpleNamespace(server_url=PUBLIC_SERVER, full_name="a/b")),
)


def body(*findings, last_run="red", troubles=()):
    marks = {1: WorkflowMark(run_id=1, attempt=1, created_at=NOW, red=last_run == "red")} if last_run else {}
    return inbox_text.body(HOSTING, DEFAULTS, ledger(*findings, actions=ActionsCursor(marks=marks)), troubles)


def heading(text):
    return text.split("\n\n")[1]


@pytest.mark.parametrize("state", [*OPEN, *BLOCKED])
def test_a_red_build_leads_in_any_state(state):
    text = body(red(state=state, note="a reason"), red("f2", state=state, problem=problem(since=NOW - 3 * DAY)))
    assert heading(text) == "## `main` is red, since 2026-03-07"
    assert "Nothing is open" not in text
    assert (f"**{state.capitalize()}**: a reason" in text) == (state in (*BLOCKED, "claimed"))


@pytest.mark.parametrize(
    ("findings", "facts", "expected"),
    [
        ([], {"last_run": "green"}, "`main` is green"),
        ([], {"last_run": None}, "No failure is known on `main`"),
        ([], {"last_run": "red"}, "No failure is known on `main`"),
        ([], {"last_run": "green", "troubles": ["No log"]}, "No failure is known on `main`"),
        ([red(flaky="by turns")], {}, "`main` is red, but only from flaky tests"),
        (
            [red(problem=problem(job(is_quality_gate=True)))],
            {},
            "`main` is red, since 2026-03-09, but only from quality gates",
        ),
        ([red(flaky="by turns", problem=problem(job(outcome="passed")))], {"last_run": "green"}, "`main` is green"),
        (
            [red(problem=problem(job(note="skipped now")))],
            {"last_run": "green"},
            "`main` is green, but 1 failure may not be fixed",
        ),
    ],
)
def test_the_heading_claims_only_what_was_seen(findings, facts, expected):
    assert heading(body(*findings, **facts)) == f"## {expected}"


def test_the_inbox_and_the_record_name_the_same_cause():
    work = Work(result=LaneResult(base="base", culprit=Culprit(commit="c" * 40, subject="Simplify")))
    finding = red(title="test_a fails", state="awaiting-review", work=work, lane=lane(verdict="unverified"))
    lead = body(finding).partition("<details")[0]
    assert "broken by commit [`ccccccc`]" in lead
    assert (lead.count("#7"), "holds an unverified patch" in lead) == (1, True)
    cause = "The check was broken by commit `ccccccc`, `Simplify`."
    line = f"finding f1 | awaiting-review | test_a fails | {cause} | PR #7 (unverified)\n"
    assert line in loop_state.render(ledger(finding), [])


def test_a_comment_names_a_failure_once_with_its_cause_and_its_draft():
    work = Work(result=LaneResult(base="base", culprit=Culprit(commit="c" * 40, subject="Simplify")))
    linked = problem(job(url="https://example.com/1"), job("CI / other"))
    findings = (
        red(title="test_a fails", work=work, lane=lane(verdict="proven")),
        red("f2", title="test_b fails", problem=linked),
    )
    lines = news_text.news(HOSTING, unannounced(ledger(*findings), DEFAULTS))
    assert lines["red:f1"] == ""
    assert lines["red:f2"] == "- Red in [`CI / test`](https://example.com/1) and 1 more: test_b fails (finding `f2`)"
    assert lines["draft:f1"].startswith(
        "- Red in `CI / test`: test_a fails (finding `f1`). The check was broken by commit [`ccccccc`]"
    )
    assert lines["draft:f1"].endswith("\n  - **Draft #7** holds a proven patch")


def test_one_more_green_run_seldom_changes_a_flaky_tests_rate(monkeypatch):
    def table(runs):
        monkeypatch.setattr(inbox_text, "ranked_flaky_tests", lambda _: [FlakyEntry("a", ("a",), (), 5, runs, NOW)])
        return body()

    assert table(40) == table(41) and "| about 10% |" in table(40) and "| about 0.5% |" in table(1000)


def test_flaky_tests_are_one_table_and_a_lasting_break_among_them_still_leads(monkeypatch):
    entries = [FlakyEntry(f"test|{n}", (f"test|{n}",), (f"f{n}",), 20 - n, 50, NOW) for n in range(12)]
    monkeypatch.setattr(inbox_text, "ranked_flaky_tests", lambda _: entries)
    text = body(red("f0"), *(red(f"f{n}", flaky="by turns") for n in range(1, 12)))
    assert "| `test\\|1` | 19 | about 40% | 2026-03-10 | `f1` |" in text
    assert [text.count(f"`f{n}`") for n in (0, 1, 9, 10, 11)] == [3, 1, 1, 0, 0]
    assert ("And 2 more flaky tests." in text, "1 open finding<" in text) == (True, True)


def test_another_run_that_fails_alike_changes_nothing():
    first, second = (problem(job(run=str(n), url=f"https://example.com/{n}"), times_seen=n) for n in (1, 2))
    assert body(red(problem=first)) == body(red(problem=second))


def test_a_draft_with_no_fix_is_announced_with_how_long_its_failure_has_lasted():
    streak = Streak(runs=3, first_run="1.1", group_first_run="1.1")
    stored = ledger(red(title="test_a fails", lane=lane(), track_record=TrackRecord(streak=streak)))
    stored = stored.but(inbox=stored.inbox.but(announced=("red:f1",)))
    (line,) = news_text.news(HOSTING, unannounced(stored, DEFAULTS)).values()
    assert line.splitlines() == [
        "- Red in `CI / test` for 3 runs in a row: test_a fails (finding `f1`)",
        "  - **Draft #7** holds no fix",
    ]


def test_the_lead_names_the_event_the_first_of_several_errors_and_the_pull_request_that_fixes_it():
    failures = (Failure(test="a", message="one"), Failure(test="b", message="two"))
    nightly = problem(job(event="schedule", is_only_in_event=True), failures=failures)
    pull = FixingPull(number=30, author="ann")
    text = body(red(problem=nightly, state="claimed", note=pull.claim, work=Work(fixing_pull=pull), why="set `test`"))
    assert "The first error is `one`. It fails only in `schedule` runs." in text
    assert "[Review PR 30](https://redirect.github.com/a/b/issues/30)" in text
    assert "| set `test` |" in text
