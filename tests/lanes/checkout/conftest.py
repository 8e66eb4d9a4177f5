import os

import pytest

from gateways import sandbox
from gateways.clock import Deadline
from gateways.git import Repository
from lanes.checkout import CheckoutFactory
from state.config.project import Config


@pytest.fixture
def checkouts_for(project, monkeypatch):
    """Commit the files and return a CheckoutFactory, for a user who has nothing of the developer's own."""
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
