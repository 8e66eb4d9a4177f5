"""GoogleTest."""

import re

from triage.readers.logs.runners.blocks import Lines, first_line, starting_at
from triage.readers.logs.runners.results import RunCollector, log_reader

_EVENT = re.compile(r"\[ ++(RUN|OK|FAILED|SKIPPED) ++\] ([\w/]++\.[\w/]++)")
_FAILURE = re.compile(r"\S.*?(?:: Failure$|\(\d++\): error: )")
_RAN = re.compile(r"\[=++\] (\d{1,12}) tests? from .* ran")
_CRASH = re.compile(r"Segmentation fault|Aborted|terminate called|Sanitizer|Check failed|Assertion |SIG[A-Z]{3}")


@log_reader("googletest", "[ RUN      ]", "[  FAILED  ]", "[  PASSED  ]")
def read_googletest(lines: Lines, results: RunCollector) -> None:
    started: tuple[str, int] | None = None
    since = failed = skipped = 0
    for at, line in enumerate(lines):
        # Output that lacks a final newline pushes the result along the line.
        if found := _EVENT.search(line):
            status, test = found.groups()
            if status == "FAILED":
                failed += line.endswith("ms)")
                results.fail(range(since if started else at, at + 1), test, *_body_and_message(lines[since:at][-400:]))
            elif status == "RUN":
                results.running(at, test)
            else:
                skipped += status == "SKIPPED" and line.endswith("ms)")
                (results.passed if status == "OK" else results.skipped)(at, test)
            started, since = (test, at) if status == "RUN" else None, at + 1
        elif ran := _RAN.match(line):
            results.finish_total(at, total=int(ran[1]), failed=failed, skipped=skipped)
            failed = skipped = 0
    if started and (crash := starting_at(lines[since : since + 200], _CRASH.search)):
        results.fail(range(started[1], since), started[0], crash[:40])


def _body_and_message(output: Lines) -> tuple[Lines, str]:
    failure = starting_at(output, _FAILURE.match)
    reason = failure[1:] if failure and failure[0].endswith(": Failure") else failure or output
    return failure or output, first_line(reason)
