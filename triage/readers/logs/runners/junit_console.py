"""JUnit 4's own text runner, which Bazel and Android's instrumentation use, and JUnit 5's console launcher."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, matching
from triage.readers.logs.runners.jvm import exception_line, jvm_test_id
from triage.readers.logs.runners.results import RunCollector, log_reader

_TITLE = re.compile(
    r"\d++\) (?P<name>[\w$]++(?:\[.*\])?\([\w.$]++\))$"
    r"| ++MethodSource \[className = '(?P<owner>[^']++)', methodName = '(?P<method>[^']++)'"
)
_SUMMARY = re.compile(r"Tests run: \d++,  Failures: \d")


@log_reader("junit", "FAILURES!!!", "MethodSource [")
def read_junit_console(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, lambda line: line.startswith(("FAILURES!!!", "  JUnit ", "Test run finished"))):
        found = block.title
        test = jvm_test_id(found["name"]) if found["name"] else f"{found['owner']}.{found['method']}"
        trace = [line.removeprefix("    => ") for line in block.body]
        results.fail(block.span, test, trace, exception_line(trace))
    for at, line in matching(_SUMMARY, lines):
        results.finish_summary(at, line, total="run", failed="failures errors", labelled=True)
