"""Gradle's test logging."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, starting_at, until
from triage.readers.logs.runners.jvm import exception_line
from triage.readers.logs.runners.results import RunCollector, log_reader

_EVENT = re.compile(
    r"(?:> Task |(?=:))(?P<task>:\S++)"
    r"|(?P<test>[^\s>\[][^>]*? > .+|(?:[a-z]\w*+\.)++[A-Z][\w$]*+[. ].+) (?P<status>FAILED|PASSED|SKIPPED|STARTED)"
    r"(?: \([\w. ]++\))?$"
)
_WORKER = re.compile(r"Gradle (?:Test (?:Run|Executor)|suite|test)\b")
_MOST_LINES_BEFORE_TRACE = 8


@log_reader("gradle", " FAILED", " PASSED", " STARTED")
def read_gradle(lines: Lines, results: RunCollector) -> None:
    """Read results with no tally, since Gradle counts tests only for tasks that fail."""
    task = ""
    failed_in: dict[str, set[str]] = {}
    for block in blocks(lines, _EVENT):
        if block.title["task"]:
            task = block.title["task"]
            continue
        parts = [part.removesuffix("()") for part in block.title["test"].split(" > ") if not _WORKER.match(part)]
        test, status = ".".join(parts), block.title["status"]
        if status == "FAILED":
            failed_in.setdefault(test, set()).add(task)
            trace = _trace(block.body)
            results.fail(block.span_with(trace), test, trace, exception_line(trace))
        elif status == "STARTED":
            # A suite has this event too, and with it the prefix of its tests.
            results.ended(".".join(parts[:-1]))
            results.running(block.at, test)
        elif status == "SKIPPED":
            results.skipped(block.at, test)
        else:
            # The retry plugin runs a test again within its task. Another task is another variant of the code.
            (results.flaky if failed_in.get(test) == {task} else results.passed)(block.at, test)


def _trace(body: Lines) -> Lines:
    """Find a test's trace, past any lines of standard error that came first."""
    head = body[:_MOST_LINES_BEFORE_TRACE]
    indented = starting_at(head, lambda line: line.startswith(("    ", "\t")))
    return until(body[len(head) - len(indented) :], at_margin) if indented else []
