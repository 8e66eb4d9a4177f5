"""Ant's junit and junitlauncher tasks."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks
from triage.readers.logs.runners.jvm import exception_line, jvm_test_id
from triage.readers.logs.runners.results import RunCollector, log_reader

_EVENT = re.compile(
    r"(?:Testsuite:|Running|Testcase:) (?P<suite>[\w.$]++)$"
    r"|Test(?:case)?: (?P<name>.+?)(?: took [\d.,]++ (?:milli )?sec\S*+|:(?=\s))\s*+(?P<status>.*)"
    r"|(?:Test|TEST) (?P<red>[\w.$]++) FAILED"
)
_RED = ("FAILED", "Caused an ERROR")
_COUNTS = re.compile(r"Tests run: \d++, Failures: \d++, Errors: ")


@log_reader("ant", "Testsuite: ", "Testcase: ", "Time elapsed: ")
def read_ant(lines: Lines, results: RunCollector) -> None:
    suite, counts = "", ""
    explained: set[str] = set()
    for block in blocks(lines, _EVENT, lambda line: line.startswith(("BUILD ", "-------------"))):
        found = block.title
        if found["suite"]:
            suite, counts = found["suite"], next(filter(_COUNTS.match, block.body), "")
        elif found["red"] and found["red"] not in explained and suite:
            # With no formatter, the class is all that it names.
            results.fail(block.span_with(()), found["red"], [found[0], counts])
        elif found["name"] and suite:
            test, status = jvm_test_id(found["name"], suite), found["status"] or "".join(block.body[:1]).strip()
            if status.startswith(_RED):
                explained.add(suite)
                trace = block.body[not found["status"] :][:200]
                results.fail(block.span_with(trace), test, trace, exception_line(trace))
            elif " took " in found[0] or status.startswith("SKIPPED"):
                (results.skipped if status.startswith("SKIPPED") else results.passed)(block.at, test)
