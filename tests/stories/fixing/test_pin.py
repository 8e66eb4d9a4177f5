"""A drift that no agent mends becomes a draft with a pin."""

from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.registry import NEW, OLD, Registry
from tests.support.replay import needs_sandbox, workflow
from tests.support.workflow import Workflow

LOG = """\
Traceback (most recent call last):
  File "check.py", line 2, in <module>
AttributeError: module 'url' has no attribute 'quote'
##[error]Process completed with exit code 1.
"""
FILES = {
    "check.py": "import url\nurl.quote\n",
    "requirements.txt": "url\n",
    "tests/dev-requirements.txt": "# For CI\r\nweb == 1.0  # the app\r\n",
}


@pytest.mark.slow
@needs_sandbox
def test_with_its_agent_down_the_four_jobs_draft_a_proven_pin_in_the_file_that_ci_installs(hosted, agent, tmp_path):
    steps = ("pip install -r tests/dev-requirements.txt", {"name": "Run tests", "run": "python check.py"})
    hosted.push(workflow(*steps) | FILES | agent.will({"shell": "exit 75"}))
    hosted.hub.add_run("CI", {"test": Job()})
    hosted.hub.advance(timedelta(days=1))
    hosted.hub.add_run("CI", {"test": Job("failure", LOG)})
    with Registry() as registry:
        hosted.maintainer.env |= registry.env
        registry.wheel("web", "1.0", OLD, requires=["url"])
        registry.wheel("url", "1.0", OLD, "quote = str")
        for version in ("2.0", "2.1"):
            registry.wheel("url", version, NEW)
        jobs = Workflow(hosted, tmp_path / "artifacts")
        jobs.plan()
        jobs.work_and_verify()
    assert jobs.publish(expect=1).only["lane"]["verdict"] == "proven"

    assert "url: 1.0 -> 2.1; the first release that fails is 2.0" in agent.calls[0]["brief"]
    pull = hosted.pull
    assert (pull.draft, pull.title) == (True, "Pin url<2.0 as a stop-gap")
    assert hosted.origin.git("diff", "--numstat", "main", pull.head) == "1\t0\ttests/dev-requirements.txt"
    hosted.maintainer.git("pull", "--quiet", "--ff-only", "origin", pull.head)
    pinned = (hosted.maintainer.path / "tests/dev-requirements.txt").read_bytes()
    assert pinned == b"# For CI\r\nweb == 1.0  # the app\r\nurl < 2.0\r\n"
    for text in (pull.body, hosted.origin.git("log", "-1", "--format=%B", pull.head)):
        assert "No commit changed." in " ".join(text.split())
        assert "This pin is a stop-gap." in text
