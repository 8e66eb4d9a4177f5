import os
import shutil

import pytest

from gateways import sandbox
from gateways.clock import Deadline
from gateways.git import Repository
from lanes.checkout import CheckoutFactory
from state.config.project import Config


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH. See .ci/install-toolchains.")


@pytest.fixture
def bench_for(project, monkeypatch):
    """Commits the files and gives a bench on the project, for a user who has nothing of the developer's own."""
    for name, usual in (("RUSTUP_HOME", "~/.rustup"), ("PYENV_ROOT", "~/.pyenv")):
        monkeypatch.setenv(name, os.environ.get(name, os.path.expanduser(usual)))  # noqa: PTH111
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)

    def make(files=None, *, confined=False, root=project.path, seconds=200, **config):
        if confined and (reason := sandbox.why_unavailable()):
            pytest.skip(reason)
        if files:
            project.commit(files)
        deadline = Deadline(seconds)
        return CheckoutFactory(Repository.find(root, deadline), Config(**config), deadline, confined)

    return make


both_ways = pytest.mark.parametrize("confined", [False, True], ids=["unconfined", "confined"])
