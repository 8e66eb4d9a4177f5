import os
import threading
import time
from pathlib import Path

from gateways import process
from gateways.clock import Deadline


def wait_until(is_so):
    deadline = Deadline(30)
    while not is_so():
        deadline.check("waiting")
        time.sleep(0.01)


def test_a_child_that_left_its_session_is_paused_too_and_then_goes_on(tmp_path):
    inner = "echo $$ > pid.new; mv pid.new pid; until [ -e go ]; do :; done; touch done"
    command = process.shell(f"env -i PATH=$PATH setsid sh -c '{inner}'; true")
    options = {"cwd": tmp_path, "env": {"PATH": os.defpath}, "deadline": Deadline(60), "doing": "testing"}
    thread = threading.Thread(target=process.run, args=(command,), kwargs=options)
    thread.start()
    wait_until((tmp_path / "pid").exists)
    status = Path("/proc", (tmp_path / "pid").read_text().strip(), "status")
    with process.paused(thread.ident):
        (tmp_path / "go").touch()
        wait_until(lambda: "(stopped)" in status.read_text() or "(disk sleep)" in status.read_text())
        assert not (tmp_path / "done").exists()
    thread.join()
    assert (tmp_path / "done").exists()
