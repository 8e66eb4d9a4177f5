"""Measure cost and scale: `python -m benchmarks.performance [ROW ...]`. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.performance import aged_state, first_morning, large_log, lasting_clone, mass_failure, unchanged_morning

ROWS = {
    "mass": mass_failure,
    "unchanged": unchanged_morning,
    "first": first_morning,
    "log": large_log,
    "aged": aged_state,
    "lasting": lasting_clone,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    names = parser.parse_args().rows or list(ROWS)
    if unknown := set(names) - ROWS.keys():
        parser.error(f"no such row: {', '.join(sorted(unknown))}. Choose from {', '.join(ROWS)}.")
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Row | Measure | Figure | Target | Met | From |\n|---|---|---|---|---|---|")
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for figure in ROWS[name].measure(Path(folder)):
                missed |= not figure.is_met
                print(f"| {name} | {figure} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
