import shutil

import pytest

both_ways = pytest.mark.parametrize("confined", [False, True], ids=["unconfined", "confined"])


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH. See .ci/install-toolchains.")
