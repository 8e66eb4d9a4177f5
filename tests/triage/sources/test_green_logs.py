from datetime import timedelta

import pytest

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from state.models.triage_state import TriageState
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log
from triage.findings.changes import MOST_CHANGES, new_failures, with_comparisons
from triage.sources import green_logs


def log(version, *failing, packages=1):
    names = " ".join(f"lib{number}-{version}" for number in range(packages))
    return f"Successfully installed six-1.0 {names}\n{pytest_log(*failing)}"


def run(morning, **jobs):
    morning.hub.advance(timedelta(hours=1))
    morning.hub.add_run("CI", jobs)


def compared(morning, trouble=lambda hub: None):
    """The problems after one more morning, and the requests that comparing their logs took."""
    morning()
    hub, ledger = morning.hub, morning.stored.ledger
    trouble(hub)
    github = GitHub(GitHubAddress(hub.full_name, hub.url, hub.url, hub.token), Deadline(60))
    found = green_logs.GreenLogs(github, morning.config).compare(list(new_failures(ledger, morning.evidence)))
    morning.stored = TriageState(with_comparisons(ledger, found))
    return [finding.problem for finding in morning.stored.ledger.live], github.requests_made


def test_each_failure_is_compared_once_and_from_its_first_red_run(morning):
    run(morning, test=Job("success", log("1.0")))
    run(morning, test=Job("failure", log("2.0", SLUG)))
    run(morning, test=Job("failure", log("3.0", SLUG)))
    [first], requests = compared(morning)
    assert ([(change.before, change.after, change.registry) for change in first.changes], requests) == (
        [("1.0", "2.0", "pypi")],
        2,
    )
    run(morning, test=Job("failure", log("4.0", SLUG)))
    assert compared(morning)[1] == 0
    run(morning, test=Job("failure", log("5.0", SLUG, (PORT, "ImportError: no url_quote"))))
    problems, requests = compared(morning)
    assert ({p.tests[0]: p.changes[0].after for p in problems}, requests) == ({SLUG: "2.0", PORT: "5.0"}, 2)


def test_the_excerpt_leaves_out_the_green_lines_for_as_long_as_it_fails_alike(morning):
    usual = "fatal: no tag describes this commit\n"
    run(morning, test=Job("success", usual))
    for _ in range(2):
        run(morning, test=Job("failure", f"{usual}the schema is newer than the code\n"))
        assert compared(morning)[0][0].excerpt == "the schema is newer than the code"


@pytest.mark.parametrize(
    ("green", "red", "reason", "requests"),
    [
        ({"test": Job("success", log("1.0"))}, pytest_log(SLUG), "the red log names no versions", 0),
        ({"test": Job("success", pytest_log())}, log("2.0", SLUG), "the green log names no versions", 2),
        ({"lint": Job("success")}, log("2.0", SLUG), "this job did not pass in the last green run", 1),
    ],
)
def test_what_cannot_be_compared_has_a_reason(morning, green, red, reason, requests):
    run(morning, **green)
    run(morning, test=Job("failure", red))
    [problem], made = compared(morning)
    assert (problem.changes, problem.changes_unknown, made) == ((), reason, requests)


@pytest.mark.parametrize(
    ("trouble", "reason"),
    [
        (lambda hub: hub.fail("GET", "/logs$", 403), "GitHub did not give the last green run's log"),
        (lambda hub: setattr(hub.rate_limit, "used", hub.rate_limit.limit - 20), "too few API requests were left"),
    ],
)
def test_a_refusal_or_the_reserve_stops_the_reading(morning, trouble, reason):
    run(morning, a=Job("success", log("1.0")), b=Job("success", log("1.0")))
    run(morning, a=Job("failure", log("2.0", SLUG)), b=Job("failure", log("2.0", (PORT, "ImportError: no url_quote"))))
    problems, requests = compared(morning, trouble)
    assert (requests, any(problem.changes_unknown.startswith(reason) for problem in problems)) == (2, True)


def test_logs_and_changes_are_limited(morning, monkeypatch):
    monkeypatch.setattr(green_logs, "MOST_LOGS", 1)
    run(morning, a=Job("success", log("1.0", packages=250)), b=Job("success", log("1.0", packages=250)))
    other = (PORT, "ImportError: no url_quote")
    run(morning, a=Job("failure", log("2.0", SLUG, packages=250)), b=Job("failure", log("2.0", other, packages=250)))
    problems, requests = compared(morning)
    assert (sorted((len(problem.changes), problem.changes_unknown) for problem in problems), requests) == (
        [
            (0, "the limit on green logs in one run, 1, was reached"),
            (MOST_CHANGES, "only 200 of 250 changes were kept"),
        ],
        2,
    )


@pytest.mark.parametrize(
    ("pushed", "was_green_at_night", "last_green", "before"),
    [("slow", True, "2" * 40, ["2.0"]), ("test", True, "1" * 40, ["1.0"]), ("test", False, None, [])],
)
def test_the_last_green_run_is_one_that_had_the_job(morning, pushed, was_green_at_night, last_green, before):
    hub = morning.hub
    if was_green_at_night:
        hub.add_run("CI", {"slow": Job("success", log("1.0"))}, event="schedule", sha="1" * 40)
    hub.add_run("CI", {pushed: Job("success", log("2.0"))}, sha="2" * 40)
    hub.add_run("CI", {"slow": Job("failure", log("3.0", SLUG))}, event="schedule", sha="2" * 40)
    [problem], _ = compared(morning)
    assert (problem.last_green, [change.before for change in problem.changes]) == (last_green, before)
