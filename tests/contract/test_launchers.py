"""The crontab line, the systemd unit and their launchers, as the release's `init` wrote them, still run a tick."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.contract.release import RELEASED, files_in
from tests.support.launchers import COMMAND


@pytest.mark.parametrize("kind", ["cron", pytest.param("systemd", marks=pytest.mark.slow)])
def test_the_scheduler_runs_a_due_routine_with_its_secrets(routines, kind):
    project, home = routines.project, routines.project.env["HOME"]
    files = files_in(RELEASED / "init" / kind, {"CLONE": project.path, "HOME": home, "BIN": Path(COMMAND[1]).parent})
    folder = project.at(project.path / ".git/dawnpatrol/heartbeat")
    folder.write(files)
    project.write({re.search(r"env_file=(.*)", files["choice"])[1]: f"HOOK={routines.receiver.url}\n"})
    routines.write("hello", run="echo hello", schedule="* * * * *", deliver="$HOOK")
    (line,) = re.findall(r"(?m)^(?:ExecStart=|\* \* \* \* \* )(.*)", "".join(files.values()))

    done = subprocess.run(line, shell=True, cwd=home, env={"HOME": home}, capture_output=True, text=True, timeout=90)

    assert done.returncode == 0, done.stderr
    assert routines.texts == ["hello\n"]
    assert (folder.path / "last-tick").read_text() == "0\n"
