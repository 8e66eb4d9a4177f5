"""JUnit 4's own text runner, which Bazel and Android's instrumentation use, and JUnit 5's console launcher."""

import re
from collections.abc import Sequence

from triage.readers.logs.runners.blocks import blocks
from triage.readers.logs.runners.jvm import exception_line, jvm_test_id
from triage.readers.logs.runners.results import RunCollector, labelled_count, log_reader

_TITLE = re.compile(
    r"\d++\) (?P<name>[\w$]++(?:\[.*\])?\([\w.$]++\))$"
    r"| ++MethodSource \[className = '(?P<owner>[^']++)', methodName = '(?P<method>[^']++)'"
)
_SUMMARY = re.compile(r"Tests run: \d++,  Failures: \d")


@log_reader("junit", "FAILURES!!!", "MethodSource [")
def read_junit_console(lines: Sequence[str], results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, lambda line: line.startswith(("FAILURES!!!", "  JUnit ", "Test run finished"))):
        found = block.title
        test = jvm_test_id(found["name"]) if found["name"] else f"{found['owner']}.{found['method']}"
        trace = [line.removeprefix("    => ") for line in block.body]
        results.fail(block.span, test, trace, exception_line(trace))
    for at, line in enumerate(lines):
        if _SUMMARY.match(line):
            results.finish_total(
                at, total=labelled_count(line, "run"), failed=labelled_count(line, "failures", "errors")
            )
