import os
from pathlib import Path

import pytest

from tests.lanes.checkout.conftest import checkouts_for  # noqa: F401


@pytest.fixture
def formatters(env):
    """Put the real tools on the project's PATH, and return their folder. Ask for it before `project`."""
    if not (folder := os.environ.get("DAWNPATROL_TEST_FORMATTERS")):
        pytest.skip("DAWNPATROL_TEST_FORMATTERS is not set. See .ci/install-formatters.")
    env["PATH"] = os.pathsep.join([f"{folder}/pypi/bin", f"{folder}/js/node_modules/.bin", env["PATH"]])
    return Path(folder)
