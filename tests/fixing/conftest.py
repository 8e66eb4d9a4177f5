import pytest

from tests.support.fixing import BUGGY, SOURCE, TESTS, ScriptedAgent


@pytest.fixture
def agent(tmp_path):
    return ScriptedAgent(tmp_path / "agent")


@pytest.fixture
def buggy(project):
    project.commit(TESTS | {SOURCE: BUGGY})
    return project
