import subprocess
import sys
from pathlib import Path


def test_importing_loads_no_reader():
    script = "import sys, triage.readers.archive; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[3], text=True).split()
    assert "triage.readers" in loaded
    assert not [name for name in loaded if name.startswith(("triage.readers.logs", "triage.readers.reports"))]
