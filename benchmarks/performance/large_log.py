"""`explain` on 200 MB logs of several shapes, beside a loop that searches each line."""

import json
import subprocess
import sys
from functools import partial

from benchmarks.performance.measuring import Figure, interleaved, ratio, require, timed
from benchmarks.performance.writing import Writer
from tests.support.launchers import COMMAND
from tests.support.logs import SLUG, pytest_log
from tests.support.project import Project, clean_environment

MEGABYTES, ROUNDS = 200, 3
CLOSE = 0.7
"""Below this ratio one round is enough, which keeps a complete run short."""
PLAIN_LOOP = """
import re, sys

search = re.compile("error|fail", re.IGNORECASE).search
with open(0 if sys.argv[1] == "-" else sys.argv[1], encoding="utf-8", errors="replace") as log:
    print(sum(1 for line in log if search(line)))
"""
STAMP = "2026-01-02T03:04:05.1234567Z"
SHAPES = {
    "Actions lines": lambda w: f"{STAMP} {w.name()} {w.name()} {w.name()} took {w.dice.randrange(999)} ms\n",
    "a fifth say error": lambda w: f"{STAMP} {'ERROR' if w.dice.random() < 0.2 else 'INFO'} {w.name()} {w.name()}\n",
    "all say error": lambda w: f"{STAMP} ERROR {w.name()} error: {w.words(4, 12)}\n",
    "all open with error": lambda w: f"error: {w.name()} {w.words(8, 20)}\n",
    "colour": lambda w: f"{STAMP} \x1b[32m\x1b[1m{w.name()}\x1b[0m {w.name()} \x1b[2m{w.name()}\x1b[0m\n",
    "not ASCII": lambda w: f"{STAMP} ✓ проверка {w.name()} 完了しました {w.name()}\n",
    "100 kB lines": lambda w: f"{STAMP} {' '.join(w.name() for _ in range(6000))}\n",
    "one line": lambda w: f"{w.name()} ",
}
BASELINE_STOPS_EARLY = ("all open with error", "100 kB lines", "one line")
"""The loop leaves each of these lines at its first match, and so searches little of the log. They have no target."""


def write_log(path, shape, megabytes):
    """A megabyte of the shape, repeated, and then one failing test."""
    writer, block = Writer(3), bytearray()
    while len(block) < 1e6:
        block += SHAPES[shape](writer).encode()
    with path.open("wb") as log:
        while log.tell() < megabytes * 1e6:
            log.write(block)
        log.write(f"\n{pytest_log(SLUG)}".encode())


def measure(folder):
    project, log = Project(folder, clean_environment(folder)), folder / "job.log"

    def reading(command, source):
        if source != "-":
            return timed([*command, source], project)
        with subprocess.Popen(["cat", log], stdout=subprocess.PIPE) as cat:
            return timed([*command, "-"], project, cat.stdout)

    def ours(source):
        timing = reading([*COMMAND, "explain", "--json"], source)
        failures = json.loads(timing.output)["failures"]
        require([failure["test"] for failure in failures] == [SLUG], f"It found {failures}")
        return timing

    plain, peaks = partial(reading, [sys.executable, "-c", PLAIN_LOOP]), []
    for shape, source in [*((shape, log) for shape in SHAPES), ("Actions lines", "-")]:
        write_log(log, shape, MEGABYTES)
        contenders = partial(ours, source), partial(plain, source)
        timing, baseline = interleaved(1, *contenders)
        if timing.seconds > CLOSE * baseline.seconds:
            timing, baseline = interleaved(ROUNDS, *contenders)
        peaks.append(timing.megabytes)
        most = None if shape in BASELINE_STOPS_EARLY else 1
        yield ratio(f"Time, to the loop's: {'from a pipe' if source == '-' else shape}", timing, baseline, most)
    yield Figure("Peak MB, worst shape", round(max(peaks)), 150)

    smaller = {size: folder / f"{size}.log" for size in (20, 100)}
    for size, path in smaller.items():
        write_log(path, "Actions lines", size)
    small, half, whole = interleaved(ROUNDS, *(partial(ours, path) for path in (*smaller.values(), log)))
    yield ratio("Time for 200 MB, to 100 MB", whole, half, 2)
    yield ratio("Time for 200 MB, to 20 MB", whole, small, 10)
