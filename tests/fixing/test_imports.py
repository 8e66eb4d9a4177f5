import subprocess
import sys

from tests.support.project import CHECKOUT


def test_the_bench_is_not_loaded_before_a_lane_needs_it():
    script = "import sys, lanes.working; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, text=True).split()
    assert "lanes.working" in loaded
    assert not {"lanes.bench", "lanes.verifier", "lanes.fixers"}.intersection(loaded)
