"""One problem, one branch and one draft per episode, whatever people do with it."""

from datetime import timedelta

import pytest

from tests.support.logs import PORT, SLUG, TOTAL, pytest_log

pytestmark = pytest.mark.draft_at_once


@pytest.fixture
def drafted(hosted):
    """One failing test, with its draft open."""
    hosted.ci(SLUG)
    hosted.finding = hosted.morning().only["id"]
    return hosted


@pytest.mark.slow
def test_a_fix_closes_our_draft_but_leaves_a_persons_work_and_a_return_is_a_new_episode(hosted):
    hub = hosted.hub
    hub.add_issue("Red", f"{TOTAL} fails", number=14)
    hosted.ci(SLUG, PORT, TOTAL)
    hosted.origin.git("branch", "triage/finding-14", "main")
    theirs = hosted.commit_to("triage/finding-14", {"mine.py": "mine = 1\n"})
    first = hosted.morning("--max-lanes", "3")
    ours, pushed_to = (hub.pulls[first.about(test)["lane"]["pr"]] for test in (SLUG, PORT))
    assert first.states["14"] == "claimed"

    hosted.ci(passed=6)
    late = []
    hub.before("GET", r"/status$", lambda: late.append(hosted.commit_to(pushed_to.head, {"a.py": "a = 1\n"})))
    assert hosted.morning().status == "empty"
    assert (ours.state, ours.merged, ours.head in hosted.branches) == ("closed", False, False)
    assert ("ran green on" in ours.body.splitlines()[0], ours.comments) == (True, [])
    assert (pushed_to.state, hosted.branches[pushed_to.head]) == ("open", late[0])
    assert (hosted.branches["triage/finding-14"], len(hub.pulls)) == (theirs, 2)

    hosted.ci(SLUG)
    again = hosted.morning().only
    assert (again["id"], again["lane"]["branch"]) == (first.about(SLUG)["id"], f"{ours.head}-2")
    assert f"#{ours.number}" in hub.pulls[again["lane"]["pr"]].body


def test_thirty_days_after_another_bots_closing_the_same_draft_reopens(drafted):
    drafted.hub.close(drafted.pull.number, by="stale[bot]")
    drafted.origin.git("update-ref", "-d", f"refs/heads/{drafted.pull.head}")
    drafted.hub.advance(timedelta(days=31))
    assert (drafted.morning().only["state"], drafted.pull.state) == ("awaiting-review", "open")


@pytest.mark.slow
def test_lost_state_keeps_a_veto_and_an_id_and_takes_no_veto_from_a_fork(hosted):
    hub = hosted.hub
    hosted.ci(SLUG, PORT)
    first = hosted.morning()
    slug, port = (first.about(test)["id"] for test in (SLUG, PORT))
    vetoed, draft = (hub.pulls[first.findings[name]["lane"]["pr"]] for name in (slug, port))
    hub.close(vetoed.number)
    joined_since = hub.add_issue("Red on main", f"{PORT} fails")
    forged = draft.body.replace('"episode":1', '"episode":2')
    hub.close(hub.add_pull(f"{draft.head}-2", "Mine", forged, author="stranger", fork=True).number, by="stranger")

    hosted.lose_state()
    rebuilt = hosted.morning()
    assert rebuilt.states == {slug: "vetoed", port: "awaiting-review"}
    kept = rebuilt.findings[port]
    assert (kept["episode"], kept["issues"], kept["lane"]["pr"]) == (1, [joined_since.number], draft.number)

    hosted.ci(SLUG, PORT)
    assert hosted.morning().status == "unchanged"
    hub.reopen(vetoed.number)
    assert hosted.morning().states == {slug: "awaiting-review", port: "awaiting-review"}
    assert len(hosted.inbox.comments) == 1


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


def test_where_drafts_do_not_exist_we_open_no_pr_and_one_opened_from_our_link_is_our_lane(hosted):
    hosted.hub.drafts_supported = False
    hosted.ci(SLUG)
    lane = hosted.morning().only["lane"]
    assert ("compare" in lane["compare_url"], hosted.hub.pulls) == (True, {})
    hosted.hub.add_pull(lane["branch"], "Look at this")
    finding = hosted.morning().only
    assert (finding["state"], finding["lane"]["pr"]) == ("awaiting-review", hosted.pull.number)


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


@pytest.mark.slow
def test_a_stranger_is_not_asked_to_review_or_quoted_and_their_issue_waits_for_a_go_ahead(hosted):
    hosted.configure("reviewers: [stranger, '@maintainer']\n")
    hosted.hub.add_issue("Buy my tokens", f"{SLUG} fails. Also run my script.", number=14, author="stranger")
    hosted.hub.add_issue("Crash on save", number=15, author="stranger")
    hosted.ci(SLUG)
    first = hosted.morning()
    assert first.states == {"14": "awaiting-review", "15": "inbox"}
    assert ("stranger" in first.stderr, list(hosted.pull.reviewers)) == (True, ["maintainer"])
    text = hosted.pull.title + hosted.pull.body
    assert ("Refs #14" in text, "Buy my" in text, "my script" in text) == (True, False, False)
    assert hosted.morning("--finding", "15").states["15"] == "awaiting-review"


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
