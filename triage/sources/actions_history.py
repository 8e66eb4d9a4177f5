"""Choose which of a workflow's new runs to read, and advance its mark over all of them."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, pairwise

from state.models.ledger import WorkflowMark
from triage.findings.flakiness import ALTERNATING_STREAKS, CLEAN_FOR
from triage.sources.workflow_run import WorkflowRun

_MOST_STEPS_BACK = 8
_MOST_GREENS = 50


def must_read(new_runs: Sequence[WorkflowRun], has_red_finding: bool) -> list[WorkflowRun]:
    """Pick the newest run if it is red, and the first and last green runs if they could end a finding."""
    greens = [run for run in new_runs if run.result == "green"] if has_red_finding else []
    return list(dict.fromkeys([*greens[:1], *greens[-1:], *(run for run in new_runs[-1:] if run.result == "red")]))


def worth_reading(new_runs: Sequence[WorkflowRun], now: datetime, *, first_look: bool) -> list[list[WorkflowRun]]:
    """Pick the runs that add history, the most useful first. A past red run comes with the green one that ended it."""
    recent = [run for run in new_runs if now - run.created_at < CLEAN_FOR]
    streaks = [list(runs) for _, runs in groupby(recent, key=lambda run: run.result)]
    current = streaks[-1][:-1] if streaks and streaks[-1][0].result == "red" else []
    ended = [[red[-1], green[0]] for red, green in pairwise(streaks) if red[0].result == "red"]
    # On the first morning, what broke and was fixed last week is left out, unless it looks flaky.
    if first_look and sum(runs[0].result == "red" for runs in streaks) < ALTERNATING_STREAKS:
        ended = [[red, green] for red, green in ended if red.commit == green.commit]
    reruns = [[run] for run in recent if run.attempt > 1]
    return [*reversed(reruns), *reversed(ended), *([run] for run in reversed(current))][:_MOST_STEPS_BACK]


def mark_after(mark: WorkflowMark | None, run: WorkflowRun) -> WorkflowMark:
    red = run.result == "red"
    mark = mark or WorkflowMark(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red)
    mark = mark.but(run_id=run.id, attempt=run.attempt, created_at=run.created_at, red=red, log_pending=False)
    if mark.red:
        return mark
    greens = (*(at for at in mark.greens if run.created_at - at < CLEAN_FOR), run.created_at)[-_MOST_GREENS:]
    return mark.but(last_green=run.commit, last_green_at=run.created_at, greens=greens)
