import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from gateways import secrets
from gateways.clock import Deadline
from gateways.git import Repository
from lanes.agents.installs import PACKAGES
from lanes.checkout import CheckoutFactory
from state.config.project import Config
from tests.lanes.agents.support import GITHUB_TOKEN, KEYS
from tests.support.fake_model import FakeModel


@pytest.fixture
def model():
    with FakeModel() as model:
        yield model
        assert model.strays == []


@pytest.fixture
def agent_env(tmp_path, env, model):
    """The pinned programs and no other copy, dummy keys, and no way out but the scripted model."""
    install = os.environ.get("DAWNPATROL_TEST_AGENTS")
    if not install:
        pytest.skip("Run .ci/install-agents DIR, and set DAWNPATROL_TEST_AGENTS to DIR")
    programs = Path(install).resolve() / "node_modules" / ".bin"
    assert all((programs / name).exists() for name in PACKAGES), f"Run .ci/install-agents {install}"
    others = [without_agents(Path(folder), tmp_path) for folder in env["PATH"].split(os.pathsep) if folder]
    return env | {
        "PATH": os.pathsep.join(map(str, [programs, *others])),
        "ANTHROPIC_API_KEY": KEYS["claude"],
        "ANTHROPIC_BASE_URL": model.url,
        "OPENAI_API_KEY": KEYS["codex"],
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "HTTPS_PROXY": model.url,
        "NO_PROXY": "127.0.0.1",
    }


@pytest.fixture
def become(monkeypatch):
    """Replace this process's whole environment, so that nothing of the developer's can be passed on."""

    def become(env):
        for name in list(os.environ):
            if name != "PYTEST_CURRENT_TEST":
                monkeypatch.delenv(name)
        for name, value in (env | {"GITHUB_TOKEN": GITHUB_TOKEN}).items():
            monkeypatch.setenv(name, value)
        secrets._known_secrets.cache_clear()

    yield become
    secrets._known_secrets.cache_clear()


@pytest.fixture(params=["confined", "unconfined"])
def confined(request):
    if request.param == "confined" and not shutil.which("bwrap"):
        pytest.skip("Needs bubblewrap")
    return request.param == "confined"


@pytest.fixture
def checkout(project):
    """Commit these files, and return the checkout where an agent would work on them."""
    with ExitStack() as stack:

        def checkout(files=None, confined=False):
            commit = project.commit({"a.py": "x = 1\n"} | (files or {}))
            deadline = Deadline(120)
            checkouts = CheckoutFactory(Repository.find(project.path, deadline), Config(), deadline, confined)
            return stack.enter_context(checkouts.checkout(commit))

        yield checkout


def without_agents(folder, scratch):
    if not any(os.path.lexists(folder / name) for name in PACKAGES):
        return folder
    # It may also hold node or git.
    shadow = scratch / "path" / folder.resolve().relative_to("/")
    shadow.mkdir(parents=True, exist_ok=True)
    for program in folder.iterdir():
        if program.name not in PACKAGES and not os.path.lexists(shadow / program.name):
            (shadow / program.name).symlink_to(program.resolve())
    return shadow
