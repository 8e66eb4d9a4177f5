"""Which earlier runs and logs are read for the drafts that a lost ledger left."""

from datetime import timedelta

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from state.models.finding import FailureKeys, Recalled
from tests.support.fake_github import Job
from tests.support.logs import SLUG, pytest_log
from triage.findings.failure_keys import failure_keys
from triage.sources.past_runs import PastRuns

RED, GREEN = Job("failure", pytest_log(SLUG)), Job("success", pytest_log(passed=4))


def read_after(morning, jobs, *, has_marker=True):
    """A draft is opened for a red test, and then CI runs once for each of these jobs."""
    hub = morning.hub
    hub.add_run("CI", {"test": RED, "lint": Job()})
    (finding,) = morning()
    hub.advance(timedelta(hours=1))
    failure = failure_keys(finding.problem) if has_marker else FailureKeys()
    recalled = Recalled(failure=failure, opened_at=hub.now, red_until=hub.now, found_at=hub.now)
    for job in jobs:
        hub.advance(timedelta(hours=1))
        hub.add_run("CI", {"test": job, "lint": Job()})
    hub.requests.clear()
    github = GitHub(GitHubAddress(hub.full_name, hub.url, hub.url, hub.token), Deadline(300))
    return PastRuns(github, morning.config, "main").read(morning.stored.ledger.actions, [recalled], hub.now)


def test_the_newest_run_and_three_green_ones_are_read_with_only_the_failed_jobs_green_logs(morning):
    read = read_after(morning, [GREEN] * 5 + [RED] * 2)
    logs = [(run.green, [job.name for job in run.jobs if job.reading]) for run in read.runs]
    assert (logs, len(morning.hub.requests)) == ([*[(True, ["test"])] * 3, (False, [])], 1 + 4 + 3)
    assert {run.event for run in read.runs} == {"push"}


def test_without_a_marker_the_log_from_before_the_draft_is_read(morning):
    first, _ = read_after(morning, [GREEN], has_marker=False).runs
    assert [failure.test for failure in first.jobs[0].reading.failures] == [SLUG]


def test_an_empty_list_where_runs_are_known_is_a_failed_read(morning):
    def empty_from_now_on():
        morning.hub.list_nothing("/actions/runs$")
        yield GREEN

    assert read_after(morning, empty_from_now_on()).status == "failed"
