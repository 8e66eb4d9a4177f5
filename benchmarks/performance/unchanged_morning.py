"""An unchanged morning with 3,000 open issues, beside a plain script that lists them."""

import sys
from datetime import timedelta

from benchmarks.performance.measuring import Figure, interleaved, ratio, require
from benchmarks.performance.stage import staged, timed_against, timed_triage
from benchmarks.performance.writing import Writer

ISSUES, ROUNDS = 3000, 3
PLAIN_SCRIPT = """
import os
from github import Auth, Github

github = Github(
    auth=Auth.Token(os.environ["GITHUB_TOKEN"]), base_url=os.environ["GITHUB_API_URL"], per_page=100, lazy=True,
    seconds_between_requests=None, seconds_between_writes=None,
)
repository = github.get_repo(os.environ["GITHUB_REPOSITORY"])
print(repository.get_workflow_runs()[0].conclusion, len([issue.title for issue in repository.get_issues(state="open")]))
"""


def measure(folder):
    with staged(folder) as hosted:
        hub, writer = hosted.hub, Writer(1)
        for age in range(ISSUES, 0, -1):
            hub.add_issue(**writer.issue(), created_at=hub.now - timedelta(hours=age))
        hosted.ci()
        hosted.morning()
        hub.advance(timedelta(days=1))
        hosted.origin.git("gc", "--quiet")
        hub.stand_still()
        requests, writes = [], []

        def ours():
            timing = timed_triage(hub, hosted.clone(), "unchanged")
            requests.append(len(hub.requests))
            writes.append(len(hub.writes))
            return timing

        def plain():
            timing = timed_against(hub, [sys.executable, "-c", PLAIN_SCRIPT], hosted.clone())
            require(timing.output.split() == ["success", str(ISSUES + 1)], f"The script printed {timing.output}")
            return timing

        interleaved(1, ours, plain)  # Renders the replies.
        hub.latency = 0.1
        yield ratio("Time, to the plain script's", *interleaved(ROUNDS, ours, plain), 0.4)
        yield Figure("API requests", max(requests), 5)
        yield Figure("API writes", max(writes), 0)
