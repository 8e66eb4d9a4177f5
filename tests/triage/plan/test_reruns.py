"""How long a failure's first notice waits for its rerun."""

from datetime import timedelta

import pytest

from state.models.ledger import ActionsCursor, WorkflowMark
from state.models.work import Rerun, Work
from tests.triage.plan.builders import NOW, red
from triage.plan.reruns import with_wait_ended

MARK = WorkflowMark(run_id=7, attempt=1, created_at=NOW, red=True)


@pytest.mark.parametrize(
    ("mark", "cancelled", "hours", "waits"),
    [
        (MARK, (), 5, True),
        (MARK, ("8.1",), 0, True),
        (MARK, ("7.2",), 0, False),
        (MARK.but(attempt=2), (), 0, False),
        (MARK.but(run_id=8), (), 0, False),
        (MARK, (), 6, False),
    ],
    ids=["running", "another was cancelled", "cancelled", "ended without this job", "overtaken", "stuck"],
)
def test_the_wait_lasts_only_while_the_rerun_may_settle_it(mark, cancelled, hours, waits):
    finding = red().but(work=Work(rerun=Rerun(started=(7,), awaited_since=NOW)))
    actions = ActionsCursor(marks={1: mark}, cancelled={1: cancelled})
    after = with_wait_ended(finding, actions, NOW + timedelta(hours=hours))
    assert after.work.rerun == Rerun(started=(7,), awaited_since=NOW if waits else None)
