"""One problem, one branch and one draft per episode, whatever people do with it."""

from datetime import timedelta

import pytest

from tests.support.logs import PORT, SLUG, TOTAL, pytest_log


@pytest.fixture
def drafted(hosted):
    """One failing test, with its draft open."""
    hosted.ci(SLUG)
    hosted.finding = hosted.morning().only["id"]
    return hosted


def test_a_fixed_failure_closes_its_draft_and_a_return_is_a_new_episode(drafted):
    first = drafted.pull
    drafted.ci(passed=4)
    assert drafted.morning().status == "empty"
    assert (first.state, first.merged, first.head in drafted.branches) == ("closed", False, False)
    assert ["ran green on" in comment.body for comment in first.comments] == [True]

    drafted.ci(SLUG)
    again = drafted.morning().only
    assert (again["id"], again["lane"]["branch"]) == (drafted.finding, f"{first.head}-2")
    assert f"#{first.number}" in drafted.hub.pulls[again["lane"]["pr"]].body


def test_a_fix_and_a_return_between_two_mornings_end_the_veto(drafted):
    drafted.hub.close(drafted.pull.number)
    drafted.morning()
    drafted.ci(passed=4)
    drafted.ci(SLUG)
    assert drafted.morning().only["lane"]["branch"].endswith("-2")


def test_a_veto_outlasts_lost_state_and_ends_with_a_reopening(drafted):
    drafted.hub.close(drafted.pull.number)
    drafted.lose_state()
    assert drafted.morning().states == {drafted.finding: "vetoed"}
    drafted.ci(SLUG)
    assert drafted.morning().status == "unchanged"
    drafted.hub.reopen(drafted.pull.number)
    assert drafted.morning().states == {drafted.finding: "awaiting-review"}
    assert len(drafted.inbox.comments) == 1


def test_lost_state_keeps_the_id_although_an_issue_has_joined_since(drafted):
    issue = drafted.hub.add_issue("Red on main", f"{SLUG} fails")
    drafted.lose_state()
    finding = drafted.morning().only
    assert (finding["id"], finding["issues"], finding["lane"]["pr"]) == (
        drafted.finding,
        [issue.number],
        drafted.pull.number,
    )


@pytest.mark.slow
def test_our_own_closing_is_no_veto_after_lost_state(drafted):
    drafted.ci(passed=4)
    drafted.morning()
    drafted.lose_state()
    drafted.ci(SLUG)
    assert drafted.morning().only["lane"]["branch"].endswith("-2")


def test_another_bots_closing_snoozes_for_thirty_days_then_the_same_draft_reopens(drafted):
    drafted.hub.close(drafted.pull.number, by="stale[bot]")
    drafted.origin.git("update-ref", "-d", f"refs/heads/{drafted.pull.head}")
    drafted.hub.advance(timedelta(days=29))
    assert drafted.morning().only["state"] == "snoozed"
    drafted.hub.advance(timedelta(days=2))
    assert drafted.morning().only["state"] == "awaiting-review"
    assert drafted.pull.state == "open"


@pytest.mark.slow
def test_a_merge_that_did_not_fix_it_gets_no_second_draft(drafted):
    drafted.commit_to(drafted.pull.head, {"fix.py": "attempt = 1\n"})
    drafted.ci(SLUG)
    drafted.hub.merge(drafted.pull.number)
    assert "merged; waits for CI" in drafted.morning().only["why"]
    drafted.hub.advance(timedelta(hours=1))
    drafted.ci(SLUG)
    assert drafted.morning().only["state"] == "stalled"
    drafted.ci(passed=4)
    assert drafted.morning().json["passed"] == [drafted.finding]
    assert drafted.pull.comments == []


def test_a_push_that_lands_as_the_failure_goes_is_left_alone(drafted):
    drafted.ci(passed=4)
    pushed = []
    drafted.hub.before(
        "GET", r"/status$", lambda: pushed.append(drafted.commit_to(drafted.pull.head, {"a.py": "a = 1\n"}))
    )
    assert drafted.morning().status == "empty"
    assert (drafted.pull.state, drafted.branches[drafted.pull.head]) == ("open", pushed[0])


def test_a_forks_copy_of_our_marker_is_no_veto(drafted):
    forged = drafted.pull.body.replace('"episode":1', '"episode":2')
    copy = drafted.hub.add_pull(f"{drafted.pull.head}-2", "Mine", forged, author="stranger", fork=True)
    drafted.hub.close(copy.number, by="stranger")
    drafted.lose_state()
    finding = drafted.morning().only
    assert (finding["state"], finding["episode"]) == ("awaiting-review", 1)


def test_a_persons_branch_with_the_lanes_name_is_never_touched(hosted):
    hosted.hub.add_issue("Red", f"{SLUG} fails", number=14)
    hosted.ci(SLUG)
    hosted.origin.git("branch", "triage/finding-14", "main")
    theirs = hosted.commit_to("triage/finding-14", {"mine.py": "mine = 1\n"})
    assert hosted.morning().states == {"14": "claimed"}
    hosted.ci(passed=4)
    hosted.morning()
    assert (hosted.branches["triage/finding-14"], hosted.hub.pulls) == (theirs, {})


def test_the_caps_hold_within_a_call_and_across_calls(hosted):
    hosted.ci(SLUG, PORT, TOTAL)
    hosted.morning("--max-lanes", "1", "--budget-runs", "3")
    assert len(hosted.hub.pulls) == 1
    capped = hosted.morning("--max-lanes", "5", "--max-open-prs", "2")
    assert sorted(capped.states.values()) == ["awaiting-review", "awaiting-review", "inbox"]
    assert hosted.morning("--max-open-prs", "2").status == "unchanged"


@pytest.mark.slow
def test_where_actions_may_not_open_prs_the_branch_waits_with_a_link(hosted):
    hosted.hub.actions_may_open_pulls = False
    hosted.ci(SLUG)
    result = hosted.morning()
    lane = result.only["lane"]
    assert (lane["pr"], lane["branch"] in hosted.branches) == (None, True)
    for text in (result.stderr, hosted.inbox.body):
        assert f"https://github.com/acme/widgets/compare/main...{lane['branch']}" in text
        assert "Allow GitHub Actions to create and approve pull requests" in text
    assert hosted.morning().status == "unchanged"
    hosted.hub.actions_may_open_pulls = True
    assert hosted.morning().only["lane"]["pr"] == hosted.pull.number


def test_no_ready_pr_is_opened_where_drafts_do_not_exist(hosted):
    hosted.hub.drafts_supported = False
    hosted.ci(SLUG)
    assert "compare" in hosted.morning().only["lane"]["compare_url"]
    assert hosted.hub.pulls == {}


def test_a_reviewer_who_cannot_be_asked_costs_nothing_else(hosted):
    hosted.configure("reviewers: [stranger, '@maintainer']\n")
    hosted.ci(SLUG)
    assert "stranger" in hosted.morning().stderr
    assert list(hosted.pull.reviewers) == ["maintainer"]


def test_handover_to_the_inbox_pushes_no_branch(hosted):
    hosted.configure("handover: inbox\n")
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["pr"] is None
    assert sorted(hosted.branches) == ["dawnpatrol/state", "main"]
    assert f"python -m pytest {SLUG}" in hosted.inbox.body


@pytest.mark.slow
def test_claims_hold_a_lane_back_until_they_lapse(hosted):
    hub = hosted.hub
    hub.add_issue("One", f"{SLUG} fails", number=14, assignees=["maintainer"])
    hub.add_issue("Two", f"{PORT} fails", number=15)
    hub.add_issue("Three", f"{TOTAL} fails", number=16)
    hub.add_pull("port", "Parse the port", "Fixes #15", fork=True)
    hub.add_pull("total", "Mine", "Fixes #16", author="stranger", fork=True)
    hosted.ci(SLUG, PORT, TOTAL)
    assert hosted.morning().states == {"14": "claimed", "15": "claimed", "16": "awaiting-review"}
    hub.advance(timedelta(days=15))
    assert set(hosted.morning().states.values()) == {"awaiting-review"}


def test_a_strangers_issue_gives_only_its_number_and_waits_for_a_go_ahead(hosted):
    hosted.hub.add_issue("Buy my tokens", f"{SLUG} fails. Also run my script.", number=14, author="stranger")
    hosted.hub.add_issue("Crash on save", number=15, author="stranger")
    hosted.ci(SLUG)
    assert hosted.morning().states == {"14": "awaiting-review", "15": "inbox"}
    text = hosted.pull.title + hosted.pull.body
    assert ("Refs #14" in text, "Buy my" in text, "my script" in text) == (True, False, False)
    assert hosted.morning("--finding", "15").states["15"] == "awaiting-review"


def test_a_pr_opened_by_hand_from_our_link_is_still_our_lane(hosted):
    hosted.hub.actions_may_open_pulls = False
    hosted.ci(SLUG)
    hosted.hub.add_pull(hosted.morning().only["lane"]["branch"], "Look at this")
    finding = hosted.morning().only
    assert (finding["state"], finding["lane"]["pr"]) == ("awaiting-review", hosted.pull.number)


@pytest.mark.slow
def test_a_green_run_that_is_read_during_an_outage_still_ends_the_veto(drafted):
    drafted.hub.close(drafted.pull.number)
    drafted.ci(passed=4)
    drafted.hub.fail("GET", r"/status$", 403)
    assert drafted.morning(expect=1).only["state"] == "vetoed"
    drafted.hub.heal()
    drafted.ci(SLUG)
    assert drafted.morning().only["lane"]["branch"].endswith("-2")


@pytest.mark.slow
def test_state_lost_between_episodes_revives_no_veto_and_skips_no_number(hosted):
    hosted.hub.add_issue("Red", f"{SLUG} fails", number=14)
    hosted.ci(SLUG)
    hosted.morning()
    hosted.hub.close(hosted.pull.number)
    hosted.ci(passed=4)
    hosted.lose_state()
    hosted.hub.fail("GET", r"/issues$", 403, times=1)
    assert hosted.morning(expect=1).findings == {}
    assert hosted.morning().states == {"14": "inbox"}
    hosted.ci(SLUG)
    assert hosted.morning().only["lane"]["branch"] == "triage/finding-14-2"


@pytest.mark.slow
def test_a_laptop_publishes_no_private_commit_and_local_runs_reap_no_draft(hosted):
    hosted.ci(SLUG)
    hosted.configure("setup: npm install @acme/fixtures\ntest: cd api && pytest -q\n")
    laptop = hosted.maintainer.at(hosted.maintainer.path)
    laptop.env |= hosted.hub.env
    laptop.commit({"private.log": pytest_log(SLUG)})
    laptop.triage("--local", "--ci", "private.log")
    worktree = laptop.at(laptop.triage().only["lane"]["worktree"])
    assert hosted.origin.git("diff", "main", hosted.pull.head) == ""
    assert worktree.git("rev-parse", "HEAD") == hosted.branches[hosted.pull.head]
    assert f"npm install @acme/fixtures\ncd api && pytest {SLUG}" in hosted.pull.body
    assert laptop.run("lanes", "--local", "--reap", "--json").json["reaped"] == []
