import pytest

from tests.contract.help_pages import read_commands
from tests.contract.release import released_json
from tests.support.project import Project, clean_environment


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    """Today's arguments and flags, for each command of the release."""
    home = tmp_path_factory.mktemp("help")
    return read_commands(Project(home, clean_environment(home)), list(released_json("commands.json")))
