"""Each row of the state table, written out a second time as a grid, and that no code goes around the table."""

import ast
from datetime import UTC, datetime
from typing import get_args

import pytest

from state.models.finding import Finding, State
from state.models.transitions import TRANSITIONS, apply
from tests.support.project import CHECKOUT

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
later-episode    .        inbox    inbox    inbox    inbox    inbox   inbox    inbox    .       .
split-off        .        inbox    inbox    inbox    inbox    .       .        .        .       .
"""
(_, *STATES), *ROWS = (line.split() for line in GRID.replace("review", "awaiting-review").strip().splitlines())


def test_the_grid_has_every_state_and_event():
    assert (STATES, [row[0] for row in ROWS]) == (list(get_args(State)), list(TRANSITIONS))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row[0])
def test_row(row):
    event, *targets = row
    after = [apply(Finding(id="1", state=state, changed_at=NOW), event, NOW).state for state in STATES]
    assert after == [state if target == "." else target for state, target in zip(STATES, targets, strict=True)]


def sets_a_findings_state(source):
    """Whether a model is given a `state=` that could be a finding's. Copying another value's `.state` is no change."""

    def could_be_new(value):
        if isinstance(value, ast.IfExp):
            return could_be_new(value.body) or could_be_new(value.orelse)
        if isinstance(value, ast.Constant):
            return value.value in STATES
        return not (isinstance(value, ast.Attribute) and value.attr == "state")

    return any(
        keyword.arg == "state" and could_be_new(keyword.value)
        for call in ast.walk(ast.parse(source))
        if isinstance(call, ast.Call) and getattr(call.func, "attr", getattr(call.func, "id", "")) in ("but", "Finding")
        for keyword in call.keywords
    )


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('finding.but(note="", state="inbox")', True),
        ('Finding(id="1", state="gone")', True),
        ('finding.but(state=old.state if ok else "stalled")', True),
        ("finding.but(state=target)", True),
        ("ours.but(state=theirs.state)", False),
        ('delivery.but(state="void" if lost else "pending")', False),
    ],
)
def test_setting_a_state_is_recognised(source, is_found):
    assert sets_a_findings_state(source) is is_found


def test_only_the_table_sets_a_findings_state():
    packages = ("dawnpatrol", "routines", "lanes", "triage", "state")
    sources = {
        str(path.relative_to(CHECKOUT)): path.read_text()
        for name in packages
        for path in (CHECKOUT / name).rglob("*.py")
    }
    setters = {path for path, source in sources.items() if "state=" in source and sets_a_findings_state(source)}
    assert setters == {"state/models/transitions.py"}
