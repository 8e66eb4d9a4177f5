"""The default branch moves under an open lane: forwards, or by a force-push that drops the lane's base."""

import pytest

from tests.support.fixing import BUGGY, GOOD, SOURCE, TESTS, writes
from tests.support.logs import PORT, SLUG, pytest_log

pytestmark = pytest.mark.slow

SECRET = {"secret.txt": "Pushed by mistake\n"}
NO_WAITS = {"DAWNPATROL_CLOCK_SKIPS_WAITS": "1"}


def looks_at(hosted, pull):
    return sum(
        request.method == "GET" and request.path.endswith(f"/pulls/{pull.number}") for request in hosted.hub.requests
    )


def proposed(hosted, pull):
    """The number of commits that a draft proposes, and the files that they change."""
    commits = int(hosted.origin.git("rev-list", "--count", f"main..{pull.head}"))
    return commits, hosted.origin.git("diff", "--name-only", f"main...{pull.head}").split()


def patched_on_a_mistake(hosted, agent, mistake, *steps):
    kept = hosted.push(TESTS | {SOURCE: BUGGY} | agent.will(*steps))
    hosted.push(mistake)
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    return kept


def test_mergeable_is_asked_for_again_a_few_times_and_only_after_main_has_moved(hosted, agent):
    patched_on_a_mistake(hosted, agent, {}, writes(GOOD))
    hosted.hub.asks_before_mergeable = 99
    assert hosted.morning(env=NO_WAITS).status == "unchanged"
    assert looks_at(hosted, hosted.pull) <= 1
    hosted.push({"other.txt": "More\n"})
    assert (hosted.morning(env=NO_WAITS).status, looks_at(hosted, hosted.pull)) == ("unchanged", 4)


@pytest.mark.draft_at_once
def test_only_a_hand_over_that_is_still_ours_and_open_is_cut_again(hosted):
    kept = hosted.push()
    hosted.push(SECRET)
    hosted.ci(
        (SLUG, "ValueError: no slug"), (PORT, "KeyError: 'port'"), ("tests/test_a.py::test_tax", "TypeError: no rate")
    )
    hosted.morning("--max-lanes", "3")
    ours, vetoed, taken = hosted.hub.pulls.values()
    hosted.hub.close(vetoed.number)
    hosted.commit_to(taken.head, {"mine.py": "mine = 1\n"})
    hosted.push({"other.txt": "More\n"})
    before = hosted.branches
    hosted.morning()
    assert hosted.branches[ours.head] == before[ours.head]

    hosted.force_push_to(kept)
    assert sorted(hosted.morning().states.values()) == ["awaiting-review", "claimed", "vetoed"]
    assert (proposed(hosted, ours), ours.state, len(hosted.hub.pulls)) == ((1, []), "open", 3)
    assert [hosted.branches[pull.head] for pull in (vetoed, taken)] == [before[vetoed.head], before[taken.head]]

    hosted.push({"other.txt": "More\n"})
    assert (hosted.morning().status, looks_at(hosted, ours), hosted.hub.writes) == ("unchanged", 1, [])

    hosted.hub.reopen(vetoed.number)
    hosted.morning()
    assert (proposed(hosted, vetoed), len(hosted.hub.pulls)) == ((1, []), 3)


def test_a_patch_moves_to_the_rewritten_branch_and_is_proven_again_without_the_agent(hosted, agent):
    main = hosted.force_push_to(patched_on_a_mistake(hosted, agent, SECRET, writes(GOOD)))
    assert hosted.morning("--max-lanes", "0").only["lane"]["verdict"] == "unverified"
    assert (proposed(hosted, hosted.pull), "**Proven:**" in hosted.pull.body) == ((1, [SOURCE]), False)
    assert hosted.morning().only["lane"]["verdict"] == "proven"
    assert (len(agent.calls), f"--base {main[:12]}" in hosted.pull.body) == (1, True)
    assert ["force-push" in comment.body for comment in hosted.pull.comments] == [True]
    assert hosted.morning().status == "unchanged"


def test_a_patch_that_needs_the_dropped_commit_is_made_again(hosted, agent):
    mistake = {SOURCE: BUGGY.replace("lower", "casefold")}
    kept = patched_on_a_mistake(hosted, agent, mistake, writes(GOOD.replace("lower", "casefold")), writes(GOOD))
    dropped = hosted.branches[hosted.pull.head]
    hosted.force_push_to(kept)
    hosted.hub.asks_before_mergeable = 99
    assert hosted.morning(env=NO_WAITS).only["lane"]["verdict"] == "proven"
    assert proposed(hosted, hosted.pull) == (1, [SOURCE])
    assert hosted.origin.git("show", f"{hosted.pull.head}:{SOURCE}") + "\n" == GOOD
    assert sum(f"dropped. It was in commit {dropped}" in comment.body for comment in hosted.pull.comments) == 1


def test_a_lane_without_github_is_cut_again_in_its_worktree(project):
    kept = project.commit({"ci.log": pytest_log(SLUG)})
    project.commit(SECRET)
    lane = project.at(project.triage("--ci", "ci.log").only["lane"]["worktree"])
    project.git("reset", "--quiet", "--hard", kept)
    assert project.triage("--ci", "ci.log").only["state"] == "awaiting-review"
    assert (lane.git("rev-parse", "HEAD^"), (lane.path / "secret.txt").exists()) == (kept, False)
    project.commit({"other.txt": "More\n"})
    assert (project.triage("--ci", "ci.log").status, lane.git("rev-parse", "HEAD^")) == ("unchanged", kept)


def test_switching_branches_moves_no_lane_where_the_default_branch_is_only_a_guess(project):
    project.git("branch", "older", project.commit({"ci.log": pytest_log(SLUG)}))
    project.git("branch", "--move", "develop")
    base = project.commit({"other.txt": "More\n"})
    branch = project.triage("--ci", "ci.log").only["lane"]["branch"]
    project.git("switch", "--quiet", "older")
    project.triage("--ci", "ci.log")
    assert project.git("rev-parse", f"{branch}^") == base
