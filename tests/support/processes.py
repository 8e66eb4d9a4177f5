"""Watch processes that a test started."""

import os
import time


def wait_for(path):
    for _ in range(3000):
        if path.exists() and path.read_text():
            return path.read_text()
        time.sleep(0.01)
    raise AssertionError(f"{path} never came")


def is_running(pid):
    for _ in range(500):
        if os.popen(f"ps -o stat= -p {pid}").read().strip()[:1] in ("", "Z"):
            return False
        time.sleep(0.01)
    return True
