"""XCTest, from xcodebuild or `swift test`."""

import re

from triage.readers.logs.runners.blocks import Lines
from triage.readers.logs.runners.results import RunCollector, log_reader

_CASE = re.compile(r"Test [Cc]ase '(?:-\[(\S++ \S+)\]|([^']++))' (started|passed|failed|skipped)")
_ERROR = re.compile(r": error: (?:-\[[^\]]++\]|\S++) : (.*)")
_ALL_DONE = re.compile(r"Test Suite '(?:All|Selected) tests' (?:passed|failed)")


@log_reader("xctest", "Test Case '", "Test case '")
def read_xctest(lines: Lines, results: RunCollector) -> None:
    # A parallel run prints no starts, and repeats a test for each device. Only a retry starts it again.
    since, last_started = 0, ""
    failures: dict[str, int] = {}
    counts = dict.fromkeys(("started", "passed", "failed", "skipped"), 0)
    for at, line in enumerate(lines):
        if found := _CASE.match(line):
            test, status = (found[1] or found[2]).replace(" ", ".").removesuffix("()"), found[3]
            counts[status] += 1
            if status == "failed":
                errors = [error for line in lines[since:at] if (error := _ERROR.search(line))]
                span = range(since if errors else at, at + 1)
                results.fail(span, test, [error.string for error in errors], errors[0][1] if errors else None)
                failures[test] = failures.get(test, 0) + 1
            elif status == "started":
                results.running(at, test)
                last_started = test
            elif status == "passed" and test in failures and test == last_started:
                counts["failed"] -= failures.pop(test)
                results.flaky(at, test)
            else:
                (results.passed if status == "passed" else results.skipped)(at, test)
            since = at
        elif _ALL_DONE.match(line):
            results.finish(at, passed=counts["passed"], failed=counts["failed"], skipped=counts["skipped"])
            counts, failures = dict.fromkeys(counts, 0), {}
