"""What a past morning is shown of CI, and what reading the history costs."""

from datetime import timedelta

import pytest

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from routines.backtest import ci_reader
from routines.backtest.ci_reader import CiReader
from routines.backtest.past_ci import PastCi
from routines.backtest.past_github import PastGitHub
from routines.backtest.run import run_backtest
from routines.backtest.unsent_posts import UnsentPosts
from state.config.project import Config
from tests.support.fake_github import Job, routes_ci
from tests.support.logs import PORT, SLUG, junit, pytest_log

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
RED = Job("failure", pytest_log(SLUG))


def client(hub):
    return GitHub(GitHubAddress(hub.full_name, hub.url, "https://github.example", hub.token), Deadline(60))


def history_of(hub, days=30):
    history = CiReader(client(hub), "main", hub.stamp())
    history.read_period(hub.stamp() - days * DAY)
    return history


def as_of(history, when):
    return PastGitHub(PastCi(history, when), UnsentPosts("acme/widgets"), Deadline(60))


def backtest(hub, days):
    return run_backtest(client(hub), Config(), days, hub.stamp(), Deadline(60), lambda done, total: None)


def an_hour_between(hub):
    """Let two hours pass, and return the moment between them."""
    hub.advance(2 * HOUR)
    return hub.stamp() - HOUR


def test_a_morning_sees_no_later_run_ending_rerun_or_artifact(hosted):
    hub = hosted.hub
    before = an_hour_between(hub)
    run = hub.add_run(status="in_progress")
    during = an_hour_between(hub)
    hub.finish(run, {"test": RED})
    failed = an_hour_between(hub)
    hub.rerun(run, {"test": Job()}, artifacts={"reports": {"junit.xml": junit(passed=[SLUG])}})
    passed, history = an_hour_between(hub), history_of(hub)

    def runs(when):
        items = as_of(history, when).items("/actions/runs", "workflow_runs", branch="main")
        return [(item["run_attempt"], item["conclusion"]) for item in items]

    def listed(when, what, **query):
        items = as_of(history, when).items(f"/actions/runs/{run.id}/{what}", what, **query)
        return [item.get("conclusion", item["name"]) for item in items]

    assert list(map(runs, (before, during, failed, passed))) == [[], [(1, None)], [(1, "failure")], [(2, "success")]]
    assert listed(failed, "jobs", filter="all") == ["failure"]
    assert listed(passed, "jobs", filter="all") == ["failure", "success"]
    assert listed(passed, "jobs", filter="latest") == ["success"]
    assert (listed(failed, "artifacts"), listed(passed, "artifacts")) == ([], ["reports"])


@pytest.mark.parametrize("old", ["deleted", "gone"])
def test_a_workflow_that_was_renamed_since_is_active_in_its_time(hosted, old):
    hub = hosted.hub
    hub.add_run("CI")
    then = an_hour_between(hub)
    hub.rename_workflow("CI", ".github/workflows/tests.yml", name="Tests", old=old)
    hub.advance(2 * DAY)
    history = history_of(hub)

    def active(when):
        return [item["name"] for item in PastCi(history, when).workflows() if item["state"] == "active"]

    assert (active(then), active(hub.stamp())) == (["CI"], ["Tests"])


def test_runs_are_listed_past_the_most_that_one_query_gives(hosted, monkeypatch):
    monkeypatch.setattr("gateways.github.PAGE_SIZE", 2)
    monkeypatch.setattr(routes_ci, "FILTERED_RUNS_LIMIT", 20)
    hub, head = hosted.hub, hosted.branches["main"]
    runs = [hub.add_run(sha=head, created_at=hub.stamp() - number // 3 * HOUR) for number in range(25)]
    assert sorted(run["id"] for run in history_of(hub).period) == [run.id for run in runs]


def test_too_many_runs_leave_out_the_earliest_days(hosted, monkeypatch):
    monkeypatch.setattr(ci_reader, "MOST_RUNS", 2)
    hub = hosted.hub
    hub.advance((hub.now + DAY).replace(hour=12) - hub.now)
    for days in range(5):
        hub.add_run(created_at=hub.stamp() - days * DAY)
    result = backtest(hub, 10)
    assert result.has_too_many_runs
    assert [morning.at.date() for morning in result.mornings] == [(hub.now - DAY).date(), hub.now.date()]


def test_a_break_from_before_the_period_is_found_and_nothing_is_read_twice(hosted):
    hub = hosted.hub
    hub.add_run(created_at=hub.stamp() - 12 * DAY)
    hub.add_run("CI", {"test": RED}, created_at=hub.stamp() - 10 * DAY)
    result = backtest(hub, 5)
    assert [[f.problem.tests for f in m.state.ledger.live] for m in result.mornings] == [[(SLUG,)]] * 5
    sent = [(request.path, str(request.query)) for request in hub.requests]
    assert len(sent) == len(set(sent)) == result.requests


def test_a_merge_queues_run_counts_once_its_commit_is_on_the_branch(hosted):
    hub = hosted.hub
    hub.advance(3 * DAY)
    hub.add_run(event="merge_group", branch="gh-readonly-queue/main/1", created_at=hub.stamp() - 3 * DAY)
    hosted.maintainer.env["GIT_COMMITTER_DATE"] = (hub.stamp() - timedelta(seconds=5)).isoformat()
    merged = hosted.push()
    hub.add_run("CI", {"test": RED}, sha=merged, event="merge_group", branch="gh-readonly-queue/main/2")
    assert [len(morning.state.ledger.live) for morning in backtest(hub, 2).mornings] == [0, 1]


def test_an_interrupted_backtest_keeps_the_mornings_that_it_finished(hosted):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    result = run_backtest(client(hosted.hub), Config(), 5, hosted.hub.stamp(), Deadline(60), interrupt)
    assert (len(result.mornings), result.was_interrupted) == (2, True)


@pytest.mark.parametrize(("agent", "jobs"), [(None, 6), ("claude", 4)])
def test_lanes_that_may_have_one_cause_share_their_jobs(hosted, agent, jobs):
    hub, config = hosted.hub, Config.model_validate({"agent": agent})
    hosted.ci()
    hosted.ci((SLUG, "KeyError: 'slug'"), (PORT, "TypeError: no port"))
    (morning,) = run_backtest(client(hub), config, 1, hub.stamp(), Deadline(60), lambda done, total: None).mornings
    assert (morning.lanes, morning.jobs) == (2, jobs)
