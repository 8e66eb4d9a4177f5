import signal
import subprocess

import pytest

from dawnpatrol.commands.helpers import demo_project
from tests.lanes.checkout.support import need
from tests.support.fake_github import FakeGitHub
from tests.support.fixing import BUGGY, SOURCE, TESTS, ScriptedAgent
from tests.support.hosted import Hosted
from tests.support.project import MAY_FORK, Project, clean_environment
from tests.support.receiver import Receiver
from tests.support.routines import Routines


@pytest.fixture
def env(tmp_path, request):
    (tmp_path / "home").mkdir()
    # Housekeeping and syncing to disk are a good part of what git does in a scratch repository.
    (tmp_path / "home/.gitconfig").write_text(
        "[maintenance]\nauto = false\n[receive]\nautogc = false\n[core]\nfsync = none\n"
    )
    return clean_environment(tmp_path / "home") | ({MAY_FORK: "1"} if request.node.get_closest_marker("slow") else {})


@pytest.fixture
def go_cache(monkeypatch, env, tmp_path):
    """The developer's own, so that Go's library is compiled once and not in each checkout."""
    need("go")
    (tmp_path / "warm_test.go").write_text('package warm\n\nimport "testing"\n\nfunc TestWarm(*testing.T) {}\n')
    subprocess.run(["go", "test", "warm_test.go"], cwd=tmp_path, check=True, capture_output=True)
    env["GOCACHE"] = subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
    monkeypatch.setenv("GOCACHE", env["GOCACHE"])


@pytest.fixture
def folder(tmp_path, env):
    """An empty folder outside any repository."""
    (tmp_path / "folder").mkdir()
    return Project(tmp_path / "folder", env | {"GIT_CEILING_DIRECTORIES": str(tmp_path)})


@pytest.fixture
def project(tmp_path, env):
    """A repository with one commit and no tests."""
    return Project.create(tmp_path / "work" / "widgets", env, {"README.md": "Widgets\n"})


@pytest.fixture
def sitekit(tmp_path, env):
    """The reference morning: two failing tests and three issues."""
    return Project.create(tmp_path / "work" / "sitekit", env, demo_project.FILES)


@pytest.fixture
def hosted(tmp_path, project, request):
    bare = tmp_path / "origin.git"
    project.git("clone", "--quiet", "--bare", ".", bare)
    project.git("remote", "add", "origin", bare)
    with FakeGitHub(bare) as hub:
        hosted = Hosted(tmp_path, project, project.at(bare), hub)
        if request.node.get_closest_marker("draft_at_once"):
            hosted.draft_at_once()
        yield hosted
        assert not [sent for sent in hub.requests if "merge" in sent.path]


@pytest.fixture
def agent(tmp_path):
    return ScriptedAgent(tmp_path / "agent")


@pytest.fixture
def buggy(project):
    project.commit(TESTS | {SOURCE: BUGGY})
    return project


@pytest.fixture
def routines(project):
    """`${HOOK}` names a webhook that keeps what it is sent."""
    with Receiver() as receiver:
        yield Routines(project, receiver)


def pytest_configure():
    # Started in the background or under nohup, we would hand these on as ignored, and tests send them.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would skip for want of a program.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
