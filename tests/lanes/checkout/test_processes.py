import fcntl
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gateways import process
from gateways.clock import Deadline
from gateways.errors import OutOfTimeError
from tests.lanes.checkout.support import both_ways, need

# The lock is free again only once the detached child is gone.
DETACH = "setsid flock lock sh -c 'touch held; sleep 100' & until [ -e held ]; do sleep 0.01; done"


def eventually(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def is_free(checkout):
    assert (checkout.path / "held").exists()
    with (checkout.path / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@both_ways
@pytest.mark.parametrize(("command", "timeout"), [(DETACH, None), (f"env -i {DETACH}; wait", 1.5)])
def test_a_detached_child_ends_with_its_command(checkouts_for, confined, command, timeout):
    need("setsid")
    with checkouts_for(confined=confined).checkout("HEAD") as checkout:
        assert checkout.run(command, timeout=timeout).timed_out == bool(timeout)
        assert eventually(lambda: is_free(checkout))


def test_end_all_reaches_another_thread(checkouts_for):
    need("setsid")
    with checkouts_for().checkout("HEAD") as checkout, ThreadPoolExecutor() as pool:
        running = pool.submit(checkout.run, f"{DETACH}; wait")
        assert eventually((checkout.path / "held").exists)
        process.end_all()
        with pytest.raises(OutOfTimeError, match="Interrupted"):
            running.result()
        assert eventually(lambda: is_free(checkout))
        assert checkout.run("true").code == 0


def test_the_deadline_is_an_error_and_still_cleans_up(checkouts_for, monkeypatch):
    with pytest.raises(OutOfTimeError), checkouts_for().checkout("HEAD") as checkout:
        monkeypatch.setattr(Deadline, "remaining", 0.1)
        checkout.run("sleep 100", timeout=50)
    assert not checkout.path.exists()


def test_output_is_bounded_and_a_missing_program_is_a_result(checkouts_for):
    with checkouts_for().checkout("HEAD") as checkout:
        output = checkout.run(["seq", "400000"]).stdout
        assert checkout.run(["no-such-program"]).code == 127
    assert (len(output), output[-7:]) == (1 << 20, "400000\n")


@pytest.mark.skipif(not Path("/proc").is_dir(), reason="needs /proc")
def test_an_interrupt_just_as_a_child_starts_leaves_none(tmp_path, monkeypatch):
    started = []

    def interrupted(child, tag, is_git):
        started.append(child)
        raise KeyboardInterrupt

    monkeypatch.setattr(process, "ProcessTree", interrupted)
    with pytest.raises(KeyboardInterrupt):
        process.run(["sleep", "600"], cwd=tmp_path, env=os.environ, deadline=Deadline(60), doing="sleeping")
    assert started[0].wait(timeout=30) == -signal.SIGKILL
