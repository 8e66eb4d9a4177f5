"""The step that looks for a cause, with real pip and a configured `setup`."""

from datetime import UTC, datetime

import pytest

from lanes.core.context import RepoContext
from lanes.drift.find_drift import find_drift
from lanes.drift.trials import InstalledPackages
from lanes.verifier import Verifier
from lanes.work.find_cause import find_cause
from state.models.cause import Change
from state.models.finding import Problem
from state.models.reading import Failure
from state.models.receipt import VerifyTarget
from tests.lanes.checkout.conftest import checkouts_for  # noqa: F401
from tests.support.registry import NEW, OLD, Registry

pytestmark = pytest.mark.slow

NOW = datetime(2026, 1, 1, tzinfo=UTC)
CHECK = "import url\nurl.quote\n"
FAILURE = Failure(message="AttributeError: module 'url' has no attribute 'quote'")
TARGET = VerifyTarget(command="python check.py", ci_failures=(FAILURE,), is_ci_command=True)


@pytest.fixture
def registry(project):
    with Registry() as server:
        project.env |= server.env
        server.wheel("url", "1.0", OLD, "quote = str")
        server.wheel("url", "2.0", NEW)
        yield server


@pytest.fixture
def cause_between(registry, project, checkouts_for):  # noqa: F811
    def find(good, bad, after_set_up=lambda: None, **known):
        factory = checkouts_for(confined=True, setup="pip install -r requirements.txt", verify_runs=2)
        problem = Problem(title="", failure_class="test", signature="", since=NOW, last_green=good, first_red=bad)
        with factory.sharing_set_up() as checkouts:
            verifier = Verifier(checkouts, bad, TARGET)
            assert verifier.reproduce().result == "fails"
            after_set_up()
            context = RepoContext(factory.repository, factory.config, "main", None)
            found = find_cause(context, verifier, problem.but(**known), TARGET)
            with checkouts.checkout(bad) as later:
                later.set_up()
                assert later.run("python -c 'import url; print(url.VERSION)'").stdout == "2.0\n"
        return found

    return find


def test_commits_are_bisected_with_the_green_versions(project, cause_between):
    good = project.commit({"requirements.txt": "url\n", "check.py": CHECK})
    culprit = project.commit({"check.py": f"{CHECK}url.missing\n"})
    found = cause_between(good, project.commit({"other": ""}), last_green_at=NOW)
    assert (found.culprit.commit, found.cause) == (culprit, None)


def test_a_version_that_a_later_commit_chose_stays(project, cause_between):
    green = project.commit({"requirements.txt": "url==1.0\n", "check.py": CHECK})
    base = project.commit({"requirements.txt": "url==2.0\n"})
    found = cause_between(green, base, first_red=green, last_green_at=NOW)
    assert (found.cause, found.detail.partition(": ")[2]) == (None, "no package that set-up installs has moved.")


def test_a_registry_that_is_down_is_the_reason(project, registry, cause_between):
    commit = project.commit({"requirements.txt": "url\n", "check.py": CHECK})

    def go_down():
        registry.fault = lambda path: (502, "text/plain", b"")

    change = Change(kind="package", name="url", before="1.0", after="2.0", registry="pypi")
    found = cause_between(commit, commit, go_down, changes=(change,), last_green_at=NOW)
    reason = "Whether a dependency is to blame is not known: the package index answered 502."
    assert (found.cause, found.detail) == (None, reason)


def test_a_green_version_that_is_gone_is_the_reason(project, cause_between):
    commit = project.commit({"requirements.txt": "url\n", "check.py": CHECK})
    change = Change(kind="package", name="URL", before="1.5", after="2.0", registry="pypi")
    found = cause_between(commit, commit, changes=(change,))
    assert (found.cause, found.detail.partition(": ")[2]) == (None, "the registry does not offer url 1.5.")


def test_an_environment_that_only_the_check_makes_is_found(registry, checkouts_for):  # noqa: F811
    command = "python -m venv --without-pip .tox/py && cp -r url-2.0.dist-info .tox/py/lib/python*/site-packages"
    files = {"tox.ini": "", "url-2.0.dist-info/METADATA": "Name: url\nVersion: 2.0\n", ".gitignore": ".tox\n"}
    with checkouts_for(files, confined=True, setup="true").checkout("HEAD") as checkout:
        checkout.set_up()
        assert InstalledPackages(checkout, VerifyTarget(command=command)).releases == {("pypi", "url", "2.0")}


def test_a_project_with_no_packages_has_no_other_commit_set_up(project, checkouts_for):  # noqa: F811
    good, base = project.commit({"go.mod": ""}), project.commit({"ready": ""})
    problem = Problem(title="", failure_class="test", signature="", since=NOW, last_green=good, first_red=base)
    verifier = Verifier(checkouts_for(confined=True, setup="test -f ready"), base, TARGET)
    assert find_drift(verifier, problem, TARGET).why_not == "set-up installs nothing from PyPI or npm."
