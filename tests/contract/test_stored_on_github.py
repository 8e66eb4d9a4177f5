"""A repository on GitHub in which the release ran carries on."""

from datetime import timedelta

import pytest

from tests.contract.release import initialized_project
from tests.contract.stored_samples import restore_hosted
from tests.contract.workflow_runner import WorkflowRun
from tests.support.logs import PORT, SLUG, TOTAL
from tests.support.receiver import Receiver


def drafts(hosted):
    return {number: (pull.state, pull.head_sha, len(pull.comments)) for number, pull in hosted.hub.pulls.items()}


@pytest.mark.parametrize("state", ["kept", pytest.param("lost", marks=pytest.mark.slow)])
def test_a_draft_a_veto_and_commands_hold(hosted, state):
    facts = restore_hosted("drafts", hosted)
    before = drafts(hosted)
    if state == "lost":
        hosted.lose_state()
    hosted.hub.advance(timedelta(days=1))
    hosted.ci(SLUG, PORT)

    morning = hosted.morning()

    assert morning.states == facts["states"]
    assert sorted(morning.states.values()) == ["awaiting-review", "ignored", "snoozed", "vetoed"]
    assert morning.about(SLUG)["lane"]["pr"] == facts["open_draft"]
    assert drafts(hosted) == before
    assert len(hosted.inboxes) == 1
    # The markers alone give all of the above, so only the earlier runs show that the state was read.
    listed = {run["run_id"] for run in hosted.clone().run("runs", "--json").json["runs"]}
    assert (set(facts["runs"].values()) < listed) == (state == "kept")


@pytest.mark.slow
def test_the_next_mornings_build_on_it(hosted):
    facts = restore_hosted("drafts", hosted)
    before, answers = drafts(hosted), len(hosted.inbox.comments)
    assert hosted.morning().status == "unchanged"
    assert len(hosted.inbox.comments) == answers

    for _ in range(3):
        hosted.ci(PORT, TOTAL, passed=4)
    morning = hosted.morning()

    assert morning.json["passed"] == ["1"]
    assert hosted.hub.pulls[facts["open_draft"]].state == "closed"
    assert set(hosted.hub.pulls) - set(before) == {morning.about(TOTAL)["lane"]["pr"]}


@pytest.mark.slow
def test_a_comment_approves_an_output_that_waits_on_actions(hosted):
    workflow = initialized_project()[".github/workflows/dawnpatrol-routines.yml"]
    with Receiver() as receiver:
        facts = restore_hosted("approval-on-actions", hosted, receiver.url)
        (issue,) = hosted.hub.issues.values()
        comment = hosted.hub.comment(issue.number, f"/dawnpatrol approve {facts['runs']['waiting']}")
        payload = {"action": "created", "comment": {"body": comment.body, "user": {"type": "User"}}}
        for _ in range(2):
            WorkflowRun(hosted, workflow, "issue_comment", payload, {"HOOK": receiver.url})
            assert [request.json["text"] for request in receiver.requests] == ["news for the team\n"]
