from functools import partial

import pytest

from gateways.clock import Deadline
from gateways.github import GitHub
from gateways.github_address import GitHubAddress
from state.config.project import Config
from state.models.triage_state import TriageState
from tests.support.fake_github import FakeGitHub
from triage.evidence import assemble
from triage.findings.update import update_findings
from triage.sources import read_source
from triage.sources.actions import Actions
from triage.sources.checks import CheckRuns, Statuses


class Mornings:
    """Reads CI from the fake GitHub and updates the findings, in this process."""

    def __init__(self, hub):
        self.hub, self.stored, self.config = hub, TriageState(), Config()

    def __call__(self):
        """The live findings after one more morning."""
        hub = self.hub
        hub.requests.clear()
        github = GitHub(GitHubAddress(hub.full_name, hub.url, hub.url, hub.token), Deadline(300))
        actions = Actions(github, self.config, "main", hub.repo.branches()["main"])
        sources = (actions, CheckRuns(github, self.config, "main"), Statuses(github, self.config, "main"))
        reads = [read_source(source.name, partial(source.read, self.stored, hub.now)) for source in sources]
        self.evidence = assemble(self.stored, reads, hub.now)
        self.stored = TriageState(update_findings(self.evidence, self.config))
        return self.stored.ledger.live

    @property
    def jobs(self):
        return [job for run in self.evidence.runs for job in run.jobs]

    @property
    def states(self):
        return [finding.state for finding in self.stored.ledger.findings]

    def is_quiet(self):
        """Whether the next morning changes no finding, and costs only CI's four of the five requests."""
        before = self.stored.ledger.findings
        self()
        return (self.stored.ledger.findings, len(self.hub.requests)) == (before, 4)


@pytest.fixture
def morning(tmp_path, project):
    project.git("clone", "--quiet", "--bare", ".", tmp_path / "origin.git")
    with FakeGitHub(tmp_path / "origin.git") as hub:
        yield Mornings(hub)
