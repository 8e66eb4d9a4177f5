"""A quiet run after three years of weekday mornings, beside one after the first week."""

import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.performance.measuring import interleaved, ratio, require
from benchmarks.performance.stage import staged, timed_triage
from benchmarks.performance.writing import Writer
from tests.support.fake_github import Job

WEEKS, OPEN_ISSUES, ROUNDS = 156, 30, 9
_WEEKS_BETWEEN_LANES = 13


def _offset(hub):
    return str((hub.now - datetime.now(UTC)).total_seconds())


def _weekday(hosted, writer, day, open_issues):
    """Issues turn over on Mondays and Thursdays. Three new tests fail on Monday, and pass on Thursday."""
    hub = hosted.hub
    if day not in (0, 3):
        return
    for number in writer.dice.sample(open_issues, min(len(open_issues), 3)):
        hub.close(number)
        open_issues.remove(number)
    while len(open_issues) < OPEN_ISSUES:
        open_issues.append(hub.add_issue(**writer.issue()).number)
    failures = [writer.failure() for _ in range(3)] if day == 0 else []
    hosted.push()
    hub.add_run("CI", {"test": Job("failure" if failures else "success", writer.log(*failures, lines=20))})


def live_through(hosted, weeks):
    """Returns the full clone in which every morning ran."""
    hub, writer, open_issues = hosted.hub, Writer(4), []
    clone = hosted.clone()
    clone.git("fetch", "--quiet", "--unshallow")
    command = [sys.executable, "-P", Path(__file__).with_name("forking.py")]
    with tempfile.TemporaryFile("w+") as progress:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": progress, "text": True}
        with subprocess.Popen(command, cwd=clone.path, env=clone.env, **pipes) as mornings:
            for week in range(weeks):
                for day in range(5):
                    _weekday(hosted, writer, day, open_issues)
                    hub.advance(timedelta(days=3 if day == 0 else 1))
                    lanes = int(week % _WEEKS_BETWEEN_LANES == 0)
                    print(_offset(hub), "triage", "--json", f"--max-lanes={lanes}", file=mornings.stdin, flush=True)
                    if mornings.stdout.readline() != "0\n":
                        progress.seek(0)
                        require(False, f"Week {week + 1} failed: {progress.read()[-2000:]}")
    hosted.origin.git("gc", "--quiet")  # As GitHub does. The clone is left as the runs left it.
    clone.env["DAWNPATROL_CLOCK_OFFSET"] = _offset(hub)
    return clone


def measure(folder):
    with staged(folder / "young") as young, staged(folder / "old") as old:
        lasting = {young: live_through(young, 1), old: live_through(old, WEEKS)}

        def quiet_run(clone_of, hosted):
            return timed_triage(hosted.hub, clone_of(hosted), "unchanged")

        for where, clone_of in (("lasting clone", lasting.get), ("fresh shallow clone", lambda hosted: hosted.clone())):
            timings = interleaved(ROUNDS, partial(quiet_run, clone_of, old), partial(quiet_run, clone_of, young))
            yield ratio(f"Time, to the first week's: {where}", *timings, 1.2)
