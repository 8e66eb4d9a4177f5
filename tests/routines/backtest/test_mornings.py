"""A backtest makes the same decisions as the real mornings that it stands for."""

from datetime import UTC, datetime, timedelta

import pytest

from routines.backtest.run import morning_times
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, TOTAL, pytest_log

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
RED = Job("failure", "Successfully installed six-1.0 lib-2.0\n" + pytest_log(PORT))
GREEN = Job("success", "Successfully installed six-1.0 lib-1.0\n" + pytest_log())


def go_to_six_tomorrow(hub):
    hub.advance((hub.now + DAY).replace(hour=6, minute=0, second=0) - hub.now)


def posted(hub):
    threads = [*hub.issues.values(), *hub.pulls.values()]
    return {"notices": sum(1 + len(thread.comments) for thread in threads), "drafts": len(hub.pulls)}


def essentials(findings):
    return [(f["id"], f["episode"], f["state"], f["times_seen"], f["flaky"], f["tests"]) for f in findings]


def live_through(hosted, days):
    """Play each day's CI, then a real morning. Returns what each morning found and posted."""
    hub, mornings = hosted.hub, []
    go_to_six_tomorrow(hub)
    for play in days:
        hub.advance(HOUR)
        play()
        go_to_six_tomorrow(hub)
        before, result = posted(hub), hosted.morning()
        counts = {name: number - before[name] for name, number in posted(hub).items()}
        mornings.append(
            {"date": f"{hub.now:%F}", "status": result.status, "findings": essentials(result.json["findings"])}
            | counts
            | {"requests": len(hub.requests)}
        )
    return mornings


def replayed(hosted, days):
    hosted.hub.requests.clear()
    result = hosted.clone().run("backtest", "--json", "--days", days).json
    assert not hosted.hub.writes
    return [
        {key: morning[key] for key in ("date", "status", "requests")}
        | {key: len(morning[key]) for key in ("notices", "drafts")}
        | {"findings": essentials(morning["findings"])}
        for morning in result["mornings"]
    ]


@pytest.mark.slow
@pytest.mark.parametrize("config", ["", "handover: pr\nlabels: [ci]\n"], ids=["default", "pr"])
def test_each_morning_equals_a_real_one(hosted, config):
    hub, runs = hosted.hub, {}
    hosted.configure(config)  # The project has no tests, so no real lane reproduces anything either.

    def be_green():
        hosted.ci()
        hub.add_run("Nightly", {"test": GREEN})  # Its log is read when Nightly fails.

    def break_for_good():
        hosted.ci(SLUG)
        runs["flaky"] = hub.add_run("Nightly", {"test": RED})

    def stay_broken():
        hosted.ci(SLUG)
        hosted.ci(SLUG, TOTAL)
        hub.rerun(runs["flaky"], {"test": GREEN})
        runs["slow"] = hub.add_run("Docs", status="in_progress")

    def mend():
        hosted.ci()
        hub.finish(runs["slow"], {"test": Job("failure", "error: the docs did not build")})

    days = [be_green, break_for_good, stay_broken, mend]
    real = live_through(hosted, days)
    assert sum(morning["drafts"] for morning in real) >= 1
    assert replayed(hosted, len(days)) == real


def test_morning_times_end_now():
    now = datetime(2026, 3, 2, 1, 30, tzinfo=UTC)
    assert [f"{at:%d %H:%M}" for at in morning_times(3, now)] == ["28 06:00", "01 06:00", "02 01:30"]
