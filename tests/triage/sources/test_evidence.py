"""Plain values stand in for GitHub: how reads are assembled, and a recorded history over several mornings."""

from dataclasses import replace
from itertools import permutations

from state.models.ledger import ActionsCursor, CheckMark, Ledger, TrackerCursor
from state.models.triage_state import TriageState
from tests.triage.findings.builders import (
    CONFIG,
    DAY,
    NOW,
    PORT,
    SLUG,
    UNREAD,
    ci,
    commands,
    draft,
    issue,
    job,
    listed,
    only,
    red,
    run,
    with_draft,
)
from triage.evidence import SourceResult, WritersRead, assemble
from triage.findings.update import update_findings
from triage.plan.planner import PlanLimits, make_plan

ID = only(red()).id
STORED = TriageState(
    Ledger(
        actions=ActionsCursor(since=NOW - DAY),
        tracker=TrackerCursor(since=NOW - DAY, comments_since=NOW - DAY),
        checks={"check:a": CheckMark(run="1"), "status:b": CheckMark(run="1")},
    ),
    {1: issue(1)},
)


def test_a_recorded_history_gives_each_mornings_plan():
    def red_run(number, day):
        return ci(run(number, job(SLUG), at=NOW + day * DAY))

    # Each morning's reads, then the finding's state and episode, and the branches ordered.
    history = [
        ([red_run(1, 0)], ("working", 1, [f"triage/finding-{ID}"])),
        ([draft(ID)], ("awaiting-review", 1, [])),
        ([draft(ID, "closed")], ("vetoed", 1, [])),
        ([red_run(2, 3)], ("vetoed", 1, [])),
        ([ci(run(3, job(), at=NOW + 4 * DAY)), UNREAD], ("vetoed", 1, [])),
        ([], ("passed", 1, [])),
        ([red_run(4, 6)], ("working", 2, [f"triage/finding-{ID}-2"])),
    ]
    stored, mornings = TriageState(), []
    for day, (reads, _) in enumerate(history):
        evidence = assemble(stored, reads, NOW + day * DAY, hosted=True)
        plan = make_plan(update_findings(evidence, CONFIG), evidence.issues, CONFIG, PlanLimits(2), evidence.now)
        stored = TriageState(plan.ledger, evidence.issues)
        mornings.append(
            (only(stored).state, only(stored).episode, [order.finding.lane.branch for order in plan.orders])
        )
        stored = with_draft(stored) if plan.orders else stored
    assert mornings == [expected for _, expected in history]


def test_the_order_of_the_reads_does_not_matter():
    reads = [
        listed(issue(1), issue(2), since=NOW, comments_unread=True),
        replace(commands("snooze 1"), duplicate_of={2: 1}),
        WritersRead("permissions", writers={"ann": True}),
        ci(run(1, job(SLUG)), actions=ActionsCursor(since=NOW)),
        ci(run(2, job(SLUG, PORT), suite="check:a"), source="checks", checks={"check:a": CheckMark(run="2")}),
        ci(source="statuses", checks={"status:b": None}),
    ]
    first, *others = (replace(assemble(STORED, order, NOW), sources=[]) for order in permutations(reads))
    assert all(other == first for other in others)
    assert first.ledger.tracker == TrackerCursor(since=NOW, comments_since=NOW, writers={"ann": True})
    assert (first.ledger.actions.since, first.ledger.checks) == (NOW, {"check:a": CheckMark(run="2")})
    assert (first.issues[2].duplicate_of, len(first.runs), len(first.ledger.commands)) == (1, 2, 1)


def test_a_failed_read_keeps_its_cursor_while_the_others_move():
    evidence = assemble(STORED, [SourceResult("actions", "Down.", "failed"), listed(since=NOW)], NOW)
    assert (evidence.degraded, evidence.ledger.actions, evidence.ledger.tracker.since) == (
        True,
        STORED.ledger.actions,
        NOW,
    )


def test_unread_comments_keep_the_issues_and_their_cursor_but_not_the_inboxes():
    edited = replace(listed(issue(1, body="Edited"), since=NOW), inbox_closed=True, inboxes=(5,))
    evidence = assemble(STORED, [edited, SourceResult("comments", "Down.", "failed")], NOW)
    assert (evidence.issues, evidence.ledger.tracker) == (STORED.issues, STORED.ledger.tracker)
    assert (evidence.ledger.inbox.closed, evidence.inboxes) == (True, [5])


def test_a_source_that_is_read_twice_has_one_status_and_a_failure_wins():
    def statuses(second):
        return [
            (source.status, source.detail)
            for source in assemble(STORED, [SourceResult("pulls", "first"), second], NOW).sources
        ]

    assert statuses(SourceResult("pulls", "second")) == [("ok", "first")]
    assert statuses(SourceResult("pulls", "second", "failed")) == [("failed", "second")]
