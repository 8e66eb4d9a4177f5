import pytest

from tests.lanes.verifier.shop import Shop


@pytest.fixture
def shop(tmp_path, env):
    return Shop.open(tmp_path / "shop", env)
