"""What a repository's names, rules and tokens do to a morning, and a dry run with no clone."""

import pytest

from tests.contract.workflow_runner import WorkflowRun
from tests.support.logs import PORT, SLUG, pytest_log
from tests.support.project import CHECKOUT

pytestmark = pytest.mark.draft_at_once

WORKFLOW = CHECKOUT / ".github/workflows/dawnpatrol.yml"


@pytest.mark.slow
def test_the_workflow_reads_with_its_own_token_and_writes_with_the_secret(hosted):
    hub, personal = hosted.hub, hosted.hub.add_fine_grained_token()
    hub.is_private = True
    hosted.ci(SLUG)
    WorkflowRun(hosted, WORKFLOW.read_text(), secrets={"DAWNPATROL_TOKEN": personal})
    assert (hosted.stored_runs()[-1]["status"], hosted.inbox.author, hosted.pull.draft) == (
        "worked",
        "maintainer",
        True,
    )
    sent = {(request.method == "GET", request.headers["Authorization"].split()[1]) for request in hub.requests}
    assert sent == {(True, hub.token), (False, personal)}


def test_both_tokens_are_redacted(hosted):
    tokens = {"GITHUB_TOKEN": "plain-words-to-write", "DAWNPATROL_READ_TOKEN": "plain-words-to-read"}
    hosted.hub.accounts |= dict.fromkeys(tokens.values(), "maintainer")
    hosted.hub.add_issue("Crash with " + " and ".join(tokens.values()))
    assert hosted.morning("--dry-run", env=tokens).only["title"] == "Crash with [redacted] and [redacted]"


def test_a_branch_named_dawnpatrol_is_named_and_nothing_is_opened(hosted):
    hosted.ci(SLUG)
    hosted.origin.git("branch", "dawnpatrol", "main")
    errors = hosted.morning(expect=1).json["errors"]
    assert errors and all("Rename or delete `dawnpatrol`" in error for error in errors)
    assert hosted.hub.writes == []


def test_a_local_branch_named_triage_is_named(hosted):
    hosted.ci(SLUG)
    clone = hosted.clone()
    clone.git("branch", "triage")
    assert "`triage` in this clone" in clone.triage("--dry-run").stderr
    done = clone.triage()
    assert (done.only["lane"]["pr"], "Rename or delete `triage`" in done.stderr) == (hosted.pull.number, True)


def test_without_github_a_branch_named_triage_holds_the_lane_back_until_it_is_renamed(project):
    project.commit({"ci.log": pytest_log(SLUG)})
    project.git("branch", "triage")
    (error,) = project.triage("--ci", "ci.log", expect=1).json["errors"]
    assert "`triage` in this clone" in error and "Rename or delete `triage`" in error
    project.git("branch", "--move", "triage", "notes")
    assert project.triage("--ci", "ci.log").only["lane"]["worktree"]


def test_a_lane_that_a_rule_refused_is_published_once_the_rule_is_lifted(hosted):
    hosted.ci(SLUG)
    hosted.hub.restrict_pushes("required_signatures", exclude=["main", "dawnpatrol/state"])
    (error,) = hosted.morning(expect=1).json["errors"]
    assert "require signed commits" in error and "Exclude `triage/finding-*`" in error
    hosted.hub.lift_push_restrictions()
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number


def test_after_a_transfer_the_old_name_keeps_the_inbox_and_the_draft(hosted):
    hosted.ci(SLUG)
    hosted.morning()
    hosted.hub.move_to("megacorp/gadgets")
    hosted.ci(SLUG, PORT)
    result = hosted.morning("--repo", "acme/widgets")
    assert (result.status, len(hosted.inboxes), len(hosted.hub.pulls)) == ("worked", 1, 2)
    assert result.stderr.count("is now megacorp/gadgets") == 1


def test_origin_may_have_the_old_name_but_not_another_repositorys(hosted):
    hosted.hub.move_to("megacorp/gadgets")
    clone = hosted.clone()
    for name, code, words in [("acme/widgets", 0, "is now megacorp/gadgets"), ("acme/other", 2, "the wrong place")]:
        clone.git("config", "--add", f"url.{hosted.origin.path}.insteadOf", f"https://github.com/{name}")
        clone.git("remote", "set-url", "origin", f"https://github.com/{name}")
        assert words in clone.triage("--dry-run", expect=code).stderr


@pytest.mark.slow
def test_a_dry_run_outside_a_clone_sees_the_config_the_decisions_and_a_pause(hosted, folder):
    def outside():
        return folder.triage("--dry-run", "--repo", "acme/widgets", env=hosted.hub.env)

    hosted.configure("state_ref: refs/patrol/state\nbranch_prefix: bot/\n")
    hosted.ci(SLUG, PORT)
    issue = hosted.hub.add_issue("Crash on start", labels=["bug"])
    hosted.morning("--max-lanes", 1)
    hosted.clone().run("ignore", issue.number)
    inside, seen = hosted.morning("--dry-run"), outside()
    assert (seen.states, seen.json["plan"]) == (inside.states, inside.json["plan"])
    assert {"ignored", "awaiting-review"} <= set(seen.states.values())
    hosted.clone().run("pause")
    assert outside().status == "paused"
    assert (hosted.hub.writes, list(folder.path.iterdir())) == ([], [])
