"""The sources against the fake GitHub: what a failure keeps, and whose commands count."""

from dataclasses import replace
from functools import partial

import pytest

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from gateways.guard import Guard
from state.markers import notice_marker
from state.models.ledger import Ledger, TrackerCursor
from state.models.triage_state import TriageState
from tests.support.fake_github import Job
from tests.support.logs import PORT, SLUG, pytest_log
from tests.triage.findings.builders import CONFIG, HOUR, listed
from triage.evidence import assemble
from triage.sources import read_source
from triage.sources.actions import Actions
from triage.sources.comment_commands import CommentReader
from triage.sources.comments import read_comments
from triage.sources.pulls import LanePulls


@pytest.fixture
def hub(hosted):
    return hosted.hub


@pytest.fixture
def github(hub):
    return GitHub(GitHubAddress(hub.full_name, hub.url, hub.url, hub.token), Deadline(60))


def test_a_failure_keeps_the_workflows_read_before_it_and_the_rest_is_read_next_time(hub, github):
    def read(stored):
        result = read_source("actions", partial(Actions(github, CONFIG, "main").read, stored, hub.now))
        evidence = assemble(stored, [result], hub.now)
        return evidence, [job.label for run in evidence.runs for job in run.jobs]

    hub.add_run("First", {"test": Job("failure", pytest_log(SLUG))})
    second = hub.add_run("Second", {"test": Job("failure", pytest_log(PORT))})
    stored = TriageState(Ledger(config_digest=CONFIG.digest))
    hub.fail("GET", rf"/runs/{second.id}/jobs$", 403)
    broken, labels = read(stored)
    assert (broken.degraded, labels, broken.ledger.actions.since) == (True, ["First / test"], None)
    hub.heal()
    healed, labels = read(replace(stored, ledger=broken.ledger))
    assert (healed.degraded, labels) == (False, ["Second / test"])


def test_only_a_writers_new_commands_and_replies_count(hub, github):
    number = hub.add_issue("Crash").number
    hub.comment(number, "/dawnpatrol pause")
    hub.advance(HOUR)
    since = hub.stamp()
    hub.comment(number, "/dawnpatrol ignore", author="stranger")
    hub.comment(number, notice_marker(["comment:forged"]), author="stranger")
    hub.comment(number, f"/dawnpatrol retry\n\n{notice_marker(['comment:1:0', 'approve:1:1'])}")
    posted = hub.comment(number, "/dawnpatrol go\n/dawnpatrol approve notes")

    reader = CommentReader(github, None)
    assert [(found.key, found.words, found.thread) for found in reader.commands(since, lambda _: True)] == [
        (f"comment:{posted.id}:0", [], number),
        (f"approve:{posted.id}:1", ["notes"], number),
    ]
    assert (reader.answered_keys(), reader.answered_keys("approve")) == (
        {"comment:1:0", "approve:1:1"},
        {"approve:1:1"},
    )
    assert sum(request.path.endswith("/permission") for request in hub.requests) == 2
    for_triage = read_comments(github, TrackerCursor(comments_unread=True), {})
    assert [command.verb for command in for_triage.commands] == ["pause", "go"]


def test_a_failure_keeps_the_drafts_read_before_it(hosted, hub, github):
    drafts = []
    for name in ("1", "2"):
        hosted.origin.git("branch", f"triage/finding-{name}", "main")
        hosted.commit_to(f"triage/finding-{name}", {"fix.py": name})
        drafts.append(hub.add_pull(f"triage/finding-{name}", "Fix").number)
    hub.fail("GET", rf"/pulls/{drafts[1]}$", 403)
    source = LanePulls(github, Guard(CONFIG.lane_prefix, CONFIG.state_ref, "main"), {}, None)
    read = source.read(Ledger(pulls_recovered=True), replace(listed(), pulls_to_read=frozenset(drafts)))
    assert (read.status, list(read.pulls), read.missing) == ("failed", drafts[:1], frozenset())
