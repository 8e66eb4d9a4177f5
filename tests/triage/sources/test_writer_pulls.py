"""Which open pull requests a lane may try, and what finding them costs."""

from datetime import timedelta

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from state.config.project import Config
from state.models.triage_state import TriageState
from triage.sources.tracker import Tracker
from triage.sources.writer_pulls import read_writer_pulls


def read(hub):
    """The pull requests' numbers, and how many requests they took beyond the issue list."""
    github = GitHub(GitHubAddress(hub.full_name, hub.url, hub.url, hub.token), Deadline(60))
    cursor = Tracker(github, Config()).read(TriageState(), hub.now).cursor
    hub.requests.clear()
    return [pull.number for pull in read_writer_pulls(github, cursor, "main", hub.now).pulls], len(hub.requests)


def test_only_writers_active_pull_requests_count_and_none_costs_nothing(morning):
    hub = morning.hub
    hub.add_pull("idle", "Idle", fork=True)
    hub.advance(timedelta(days=15))
    assert read(hub) == ([], 0)
    hub.add_pull("outside", "A stranger's", author="stranger", fork=True)
    active = hub.add_pull("active", "A writer's", fork=True)
    assert read(hub) == ([active.number], 3)


def test_many_pull_requests_cost_one_page_and_ten_people(morning):
    hub = morning.hub
    for number in range(12):
        hub.permissions[f"writer{number}"] = "write"
        hub.add_pull(f"branch{number}", "Change", author=f"writer{number}", fork=True)
    assert read(hub) == (list(range(12, 2, -1)), 11)
