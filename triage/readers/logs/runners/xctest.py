"""XCTest, from xcodebuild or `swift test`."""

import re

from triage.readers.logs.runners.blocks import Lines
from triage.readers.logs.runners.results import RunCollector, log_reader

_CASE = re.compile(r"Test [Cc]ase '(?:-\[(\S++ \S+)\]|([^']++))' (started|passed|failed|skipped)")
_ERROR = re.compile(r": error: (?:-\[[^\]]++\]|\S++) : (.*)")
_ALL_DONE = re.compile(r"Test Suite '(?:All|Selected) tests' (?:passed|failed)")


@log_reader("xctest", "Test Case '", "Test case '")
def read_xctest(lines: Lines, results: RunCollector) -> None:
    since = 0
    counts = dict.fromkeys(("started", "passed", "failed", "skipped"), 0)
    for at, line in enumerate(lines):
        if found := _CASE.match(line):
            test, status = (found[1] or found[2]).replace(" ", ".").removesuffix("()"), found[3]
            counts[status] += 1
            if status == "failed":
                errors = [error for line in lines[since:at] if (error := _ERROR.search(line))]
                span = range(since if errors else at, at + 1)
                results.fail(span, test, [error.string for error in errors], errors[0][1] if errors else None)
            elif status != "started":
                (results.passed if status == "passed" else results.skipped)(at, test)
            since = at
        elif _ALL_DONE.match(line):
            results.finish(at, passed=counts["passed"], failed=counts["failed"], skipped=counts["skipped"])
            counts = dict.fromkeys(counts, 0)
