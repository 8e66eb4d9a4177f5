"""Watch processes that a test started."""

import os
import time
from contextlib import suppress
from pathlib import Path


def wait_for(path):
    for _ in range(3000):
        if path.exists() and path.read_text():
            return path.read_text()
        time.sleep(0.01)
    raise AssertionError(f"{path} never came")


def is_running(pid):
    """After five seconds' grace. A zombie that no one has reaped counts as ended."""
    for _ in range(500):
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        with suppress(OSError):
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
                return False
        time.sleep(0.01)
    return True
