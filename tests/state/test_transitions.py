"""Each row of the state table, written out a second time as a grid."""

from datetime import UTC, datetime
from typing import get_args

import pytest

from state.models.finding import Finding, State
from state.models.transitions import TRANSITIONS, apply

NOW = datetime(2026, 1, 5, tzinfo=UTC)
# A dot means that the event changes nothing in that state.
GRID = """
event            inbox    working  review   claimed  stalled  vetoed  snoozed  ignored  passed  gone
lane-started     working  .        .        .        .        .       .        .        .       .
lane-dropped     .        inbox    inbox    .        .        .       .        .        .       .
handed-over      review   review   .        .        .        .       .        .        .       .
claimed          claimed  claimed  claimed  .        claimed  .       .        .        .       .
released         .        .        .        inbox    .        .       .        .        .       .
closed-by-person vetoed   vetoed   vetoed   vetoed   vetoed   .       vetoed   .        .       .
closed-by-bot    snoozed  snoozed  snoozed  snoozed  snoozed  .       .        .        .       .
reopened         .        .        .        .        .        review  review   .        .       .
snooze-over      .        .        .        .        .        .       inbox    .        .       .
snoozed          snoozed  snoozed  snoozed  snoozed  snoozed  .       .        .        .       .
ignored          ignored  ignored  ignored  ignored  ignored  ignored ignored  .        .       .
woken            .        .        .        .        .        .       inbox    inbox    .       .
gave-up          stalled  stalled  stalled  stalled  .        .       .        .        .       .
retried          .        .        inbox    .        inbox    .       .        .        .       .
ran-green        passed   passed   passed   passed   passed   passed  passed   passed   .       .
vanished         gone     gone     gone     gone     gone     gone    gone     gone     .       .
returned         .        .        .        .        .        .       .        .        inbox   inbox
"""
(_, *STATES), *ROWS = (line.split() for line in GRID.replace("review", "awaiting-review").strip().splitlines())


def test_the_grid_has_every_state_and_event():
    assert (STATES, [row[0] for row in ROWS]) == (list(get_args(State)), list(TRANSITIONS))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_row(row):
    event, *targets = row
    after = [apply(Finding(id="1", state=state, changed_at=NOW), event, NOW).state for state in STATES]
    assert after == [state if target == "." else target for state, target in zip(STATES, targets, strict=True)]
