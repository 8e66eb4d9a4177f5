"""CTest. Where it shows a GoogleTest program's output, the cases in that are the failing tests."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, matching, starting_at
from triage.readers.logs.runners.googletest import read_googletest
from triage.readers.logs.runners.results import RunCollector, log_reader

_RESULT = re.compile(
    r" *+(?:\d++/\d++ )?Test ++#(\d++): (.{1,500}?) \.*+(?: {3}|\*\*\*|(?=[A-Z]\w++ aborted))(\w.{0,80}?) ++[\d.]++ sec"
)
_START = re.compile(r" ++Start ++\d++: ")
_ECHO = re.compile(r"(\d++): ?(.*)")
_SUMMARY = re.compile(r"\d++% tests passed(?:, (\d{1,12}) tests? failed)? out of (\d{1,12})")
_RECAP = re.compile(r"The following tests FAILED:")
_LISTED = re.compile(r"\s++\d++ - (.+?) \(([^()]++)\)(?: {2}.*)?$")
_ERROR_WORDS = re.compile(r"(?i)\b(?:error|failed|failure|fatal|assert\w*+|exception)\b")


@log_reader("ctest", "% tests passed", " Test #", "Test project ", " Test  ", "The following tests FAILED")
def read_ctest_log(lines: Lines, results: RunCollector) -> None:
    echoed: dict[str, list[str]] = {}
    for found in filter(None, map(_ECHO.match, lines)):
        echoed.setdefault(found[1], []).append(found[2])
    for at, line in matching(_START, lines):
        results.start(at)
        results.running(at, line.partition(": ")[2])
    cases: dict[str, list[str]] = {}
    for block in blocks(lines, _RESULT, lambda line: _START.match(line) or _SUMMARY.match(line)):
        number, test, status = block.title.groups()
        results.ended(test)
        if status == "Passed":
            for case in cases.pop(test, []):
                results.flaky(block.at, case)
            results.passed(block.at, test)
        elif status == "Skipped" or "Disabled" in status:
            results.skipped(block.at, test)
        else:
            cases[test] = _take_failure(block.span, test, status, echoed.pop(number, block.body), results)
    for recap in blocks(lines, _RECAP, lambda line: not _LISTED.match(line)):
        for found in filter(None, map(_LISTED.match, recap.body)):
            if found[1] not in cases:
                results.fail(recap.span, found[1], [found[0].strip()])
    for at, line in enumerate(lines):
        if summary := _SUMMARY.match(line):
            results.finish_total(at, total=int(summary[2]), failed=int(summary[1] or 0))


def _take_failure(span: range, test: str, status: str, output: Lines, results: RunCollector) -> list[str]:
    inner = [failure for run in read_googletest(output) for failure in run.failures]
    for failure in inner:
        results.fail(span, failure.test, failure.detail.splitlines(), failure.message)
    if inner:
        return [failure.test for failure in inner if failure.test]
    verdict = f"{test} ({status})"
    error = starting_at(output, _ERROR_WORDS.search) if status == "Failed" else []
    start = max(len(output) - (len(error) + 5 if error else 25), 0)
    results.fail(span, test, [verdict, *output[start : start + 200]], first_line(error) or verdict)
    return [test]
