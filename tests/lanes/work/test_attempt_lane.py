"""What an agent was paid stays in the result, whichever later step fails."""

from datetime import UTC, datetime

import pytest

from gateways.clock import Deadline
from gateways.git import Repository
from lanes.checkout.work_tree import WorkTree
from lanes.core.context import RepoContext, SharedBudget
from lanes.verifier import Verifier
from lanes.work.attempt_lane import attempt_lane
from state.config.project import load_config
from state.models.finding import Finding, Lane
from state.models.issue import Issue
from state.models.receipt import VerifyTarget
from state.models.work import LaneGrant
from tests.support.fixing import GOOD, writes
from triage.plan.planner import LaneOrder


@pytest.mark.parametrize(("step", "name", "outcomes"), [(WorkTree, "changes", []), (Verifier, "verify", ["timed-out"])])
def test_the_cost_survives_a_time_out(step, name, outcomes, buggy, agent, monkeypatch):
    base = buggy.commit(agent.will(writes(GOOD, cost=0.25)))
    for variable, value in buggy.env.items():
        monkeypatch.setenv(variable, value)
    deadline, real = Deadline(120), getattr(step, name)

    def too_late(*args):
        deadline.cancel()
        return real(*args)

    monkeypatch.setattr(step, name, too_late)
    context = RepoContext(Repository.find(buggy.path, Deadline(120)), load_config(buggy.path), "main", None)
    finding = Finding(id="1", changed_at=datetime.now(UTC), lane=Lane(branch="dawnpatrol/finding-1"))
    order = LaneOrder(finding=finding, issues=(Issue(number=1, title="Bug"),), grant=LaneGrant(attempts=2, dollars=1))
    target = VerifyTarget(command="true", needs_new_test=True)
    result = attempt_lane(context, order, target, base, SharedBudget(1), deadline)
    assert (result.stop, result.ran_out_of_time, result.cost) == ("deferred", True, 0.25)
    assert [attempt.outcome for attempt in result.attempts] == outcomes
