import subprocess
import sys

from tests.support.project import CHECKOUT


def test_checkouts_are_not_loaded_before_a_lane_needs_them():
    script = "import sys, lanes.work.parallel; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    assert "lanes.work.parallel" in loaded
    assert not {"lanes.checkout", "lanes.verifier", "lanes.fixers"}.intersection(loaded)
