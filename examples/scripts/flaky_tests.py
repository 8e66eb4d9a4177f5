"""A body: `flaky_tests.py RUNS COMMAND...` repeats the tests, and reports those that fail only sometimes.

`dawnpatrol explain` reads each log, so any test runner that it knows will do.
"""

import json
import shutil
import subprocess
import sys
from collections import Counter


def run_once(command):
    """The failed tests with their messages, and those that passed on the runner's own retry. None if it broke."""
    ran = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    explained = subprocess.run(["dawnpatrol", "explain", "-", "--json"], input=ran.stdout, capture_output=True)
    reading = json.loads(explained.stdout)
    failures = {item["test"]: item["message"] for item in reading.get("failures", []) if item["test"]}
    if ran.returncode and not failures:
        sys.stderr.buffer.write(ran.stdout[-2000:])
        return None
    return (failures if ran.returncode else {}), reading.get("flaky", [])


def main(runs, *command):
    if not runs.isdigit() or int(runs) < 2 or not command:
        sys.exit("Give a number of runs, 2 or more, and then the test command.")
    for program in ("dawnpatrol", command[0]):
        if not shutil.which(program):
            sys.exit(f"{program} is not on PATH.")
    results = [result for result in (run_once(command) for _ in range(int(runs))) if result]
    if not results:
        sys.exit("\nEvery run failed without naming a test. Check the test command in the routine's file.")
    failed = Counter(test for failures, _ in results for test in failures)
    messages = {test: " ".join(message.split())[:200] for failures, _ in results for test, message in failures.items()}
    # A test that fails every time is broken, and is triage's business.
    lines = [
        f"- {test} failed {times} of {len(results)} runs: {messages[test]}"
        for test, times in failed.most_common()
        if times < len(results)
    ]
    lines += [f"- {test} passed only on a retry" for test in sorted({test for _, tests in results for test in tests})]
    if broken := int(runs) - len(results):
        lines.append(f"- {broken} of {runs} runs failed without naming a test")
    sys.stdout.buffer.write("\n".join(["Flaky tests:", *lines] if lines else ["SILENT"]).encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
