"""The history that a save adds to, read from the state branch."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from state.models import history
from state.models.finding import Finding
from state.models.history import Draft, History, HistoryStep
from state.models.ledger import Ledger
from state.store.versions import version_of
from tests.support.hosted import STATE_BRANCH
from tests.support.logs import SLUG

pytestmark = pytest.mark.draft_at_once

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


def stored(hosted):
    return History.model_validate_json(hosted.origin.git("show", f"{STATE_BRANCH}:history.json"))


@pytest.mark.slow
def test_each_episode_and_draft_outlasts_its_lane_and_a_quiet_morning_adds_nothing(hosted):
    red = hosted.ci(SLUG)
    hosted.hub.advance(timedelta(hours=3))
    hosted.morning()
    assert hosted.morning().status == "unchanged"
    assert "history.json" not in hosted.origin.git("diff", "--name-only", f"{STATE_BRANCH}~", STATE_BRANCH)
    hosted.ci(passed=4)
    hosted.morning()
    hosted.ci(SLUG)
    hosted.hub.close(hosted.morning().only["lane"]["pr"])
    hosted.morning()

    kept = stored(hosted)
    assert [(step.episode, step.what) for step in kept.steps] == [
        *((1, what) for what in ("red", "working", "awaiting-review", "passed")),
        *((2, what) for what in ("red", "working", "awaiting-review", "vetoed")),
    ]
    assert [(draft.episode, draft.fate) for draft in kept.drafts] == [(1, "reaped"), (2, "closed")]
    first = kept.drafts[0]
    assert first.red_at == red.created_at
    assert first.red_at + timedelta(hours=3) <= first.opened_at <= first.closed_at


@pytest.mark.slow
def test_a_newer_history_is_left_alone_and_stops_no_run(hosted):
    hosted.morning()
    newer = json.dumps({"version": version_of(history.History) + 1})
    hosted.commit_to(STATE_BRANCH, {"history.json": newer})
    hosted.ci(SLUG)
    morning = hosted.morning()
    assert (morning.status, "history.json was left as it is" in morning.stderr) == ("worked", True)
    assert hosted.origin.git("show", f"{STATE_BRANCH}:history.json") == newer


def test_a_backlog_takes_no_room_until_something_happens_to_it():
    backlog = Ledger(findings=tuple(Finding(id=str(number), changed_at=NOON) for number in range(50)))
    assert history.new_steps(Ledger(), backlog) == []
    later = backlog.replacing(backlog.findings[7].but(state="claimed", changed_at=NOON + timedelta(days=2)))
    kept = History().extended(history.new_steps(backlog, later), [], later)
    assert [(step.finding, step.what, step.at.day) for step in kept.steps] == [("7", "inbox", 2), ("7", "claimed", 4)]


@pytest.mark.parametrize(("findings", "most"), [(1, history.MOST_STEPS_EACH), (400, history.MOST_STEPS)])
def test_the_oldest_entries_go_first(findings, most):
    ledger = Ledger(findings=tuple(Finding(id=str(number), changed_at=NOON) for number in range(findings)))
    steps = [HistoryStep(finding=str(n % findings), at=NOON + timedelta(hours=n), what="red") for n in range(4000)]
    forgotten = HistoryStep(finding="f0", at=NOON, what="red")
    drafts = [Draft(pr=number, finding="0") for number in range(600)]
    kept = History().extended([*steps, forgotten], drafts, ledger)
    assert (list(kept.steps), list(kept.drafts)) == (steps[-most:], drafts[-history.MOST_DRAFTS :])
