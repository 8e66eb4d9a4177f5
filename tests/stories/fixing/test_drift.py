"""A check goes red with no commit to blame, and a lane finds the release that broke it."""

import json
import shutil
from datetime import timedelta

import pytest

from tests.support.fake_github import Job
from tests.support.registry import NEW, OLD, Registry
from tests.support.replay import needs_sandbox, workflow

pytestmark = [needs_sandbox, pytest.mark.slow]

CONFIG = ".github/dawnpatrol.yml"
FAILURE = """\
Traceback (most recent call last):
  File "check.py", line 2, in <module>
AttributeError: module 'url' has no attribute 'quote'
##[error]Process completed with exit code 1.
"""


@pytest.fixture
def registry(project):
    with Registry() as server:
        project.env |= server.env
        yield server


def test_a_replayed_job_gets_the_logs_versions_back_and_none_that_set_up_does_not_install(hosted, registry):
    # With no upload before the green run, only the logs can tell what it had.
    registry.wheel("url", "1.0", NEW, "quote = str")
    registry.wheel("url", "2.0", NEW)
    registry.wheel("url", "2.1", NEW)
    registry.wheel("web", "1.0", NEW, requires=["url"])
    registry.wheel("web", "2.0", NEW, requires=["url>=2"])
    registry.wheel("stranger", "1.0", NEW)
    steps = ("pip install -r requirements.txt", {"name": "Run tests", "run": "python check.py"})
    files = {"requirements.txt": "web\n", "check.py": "import url\nurl.quote\n", CONFIG: "verify_runs: 2\n"}
    hosted.push(workflow(*steps) | files)
    hosted.hub.add_run("CI", {"test": Job(log="Successfully installed stranger-1.0 url-1.0 web-1.0\n")})
    hosted.hub.advance(timedelta(days=1))
    hosted.hub.add_run(
        "CI", {"test": Job("failure", f"Successfully installed stranger-2.0 url-2.1 web-2.0\n{FAILURE}")}
    )

    finding = hosted.morning().only
    summary = "No commit changed. url went from 1.0 to 2.1, and the tests pass again with 1.0."
    assert finding["cause"]["summary"] == f"{summary} The failure starts with url 2.0."
    assert (finding["cause"]["proven"], [each["name"] for each in finding["cause"]["packages"]]) == (True, ["url"])
    assert (finding["lane"]["verdict"], "url<2.0" in hosted.pull.body) == ("proven", True)
    assert not [path for path in registry.requests if "stranger" in path]


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_a_local_run_finds_an_npm_release_by_date(project, registry):
    registry.tarball("pad", "1.0.0", OLD)
    registry.tarball("url", "1.0.0", OLD, "exports.quote = require('pad').version[0] == 1 && String", {"pad": "^1"})
    config = {"setup": "npm install --no-package-lock --no-audit", "test": "node check.js", "verify_runs": 2}
    files = {"package.json": json.dumps({"dependencies": {"url": ">=1", "pad": "*"}}), ".gitignore": "node_modules\n"}
    check = "require('url/').quote('a');\nconsole.log('TAP version 13\\n1..1\\nok 1 - quotes');\n"
    project.commit(files | {"check.js": check, CONFIG: json.dumps(config)})
    assert project.shell(config["setup"]).code == 0
    assert not project.triage().findings

    registry.tarball("pad", "2.0.0", NEW)
    registry.tarball("url", "2.0.0", NEW, dependencies={"pad": "^2"})
    assert project.shell("npm update --no-package-lock --no-audit --prefer-online").code == 0
    result = project.triage()
    cause = result.only["cause"]
    assert cause, result.stderr
    assert (cause["proven"], cause["summary"]) == (
        True,
        "No commit changed. url went from 1.0.0 to 2.0.0, and the tests pass again with 1.0.0.",
    )
