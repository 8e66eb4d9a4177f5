"""What people are notified of."""

import pytest

from state.models.finding import Lane
from state.models.ledger import Ledger
from tests.triage.plan.builders import DEFAULTS, red
from triage.plan.notify import notices

RED = red().but(id="f1")
LANE = Lane(branch="triage/finding-f1")


@pytest.mark.parametrize(
    ("finding", "keys"),
    [
        (RED, ["red:f1"]),
        (RED.but(episode=2), ["red:f1-2"]),
        (RED.but(problem=None), []),
        (RED.but(state="vetoed"), []),
        (RED.but(state="passed"), []),
        (RED.but(state="stalled", lane=LANE.but(pr=7, finished=True)), ["draft:f1"]),
        (RED.but(state="stalled", lane=LANE.but(held_back=True, finished=True)), ["red:f1"]),
        (RED.but(flaky="it passed on a rerun"), []),
        (RED.but(lane=LANE), ["red:f1"]),
        (RED.but(lane=LANE.but(pr=7)), ["red:f1", "draft:f1"]),
        (RED.but(lane=LANE.but(pr=7, pr_state="merged")), ["red:f1"]),
        (RED.but(lane=LANE.but(pr_refused="Not allowed.")), ["red:f1", "branch:f1"]),
    ],
)
def test_the_notices_for_a_finding(finding, keys):
    assert [notice.key for notice in notices(Ledger(findings=(finding,)), DEFAULTS)] == keys
