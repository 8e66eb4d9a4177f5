import compileall
import socket
from py_compile import PycInvalidationMode

import pytest

from tests.dawnpatrol.install.support import copy_of_dawnpatrol
from tests.support.project import Project, clean_environment


@pytest.fixture(scope="session")
def no_network():
    """Variables that send every request for another host to a loopback port where nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        yield {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1"}


@pytest.fixture
def env(env, no_network):
    return env | no_network


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """dawnpatrol's own repository, for a runner to install from."""
    home = tmp_path_factory.mktemp("source")
    source = Project.create(home / "dawnpatrol", clean_environment(home), copy_of_dawnpatrol())
    # Or every job would compile it anew.
    compileall.compile_dir(source.path, quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
    source.commit({})
    return source
