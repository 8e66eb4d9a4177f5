"""Gradle's test logging."""

import re
from collections.abc import Sequence

from triage.readers.logs.runners.blocks import at_margin, blocks, starting_at, until
from triage.readers.logs.runners.jvm import exception_line
from triage.readers.logs.runners.results import Results, reader

_EVENT = re.compile(
    r"(?:> Task |(?=:))(?P<task>:\S++)"
    r"|(?P<test>[^\s>\[][^>]*? > .+|(?:[a-z]\w*+\.)++[A-Z][\w$]*+[. ].+) (?P<status>FAILED|PASSED|SKIPPED)"
    r"(?: \([\w. ]++\))?$"
)
_WORKER = re.compile(r"Gradle (?:Test (?:Run|Executor)|suite|test)\b")
_STRAY_LINES = 8


@reader("gradle", " FAILED", " PASSED")
def read_gradle(lines: Sequence[str], results: Results) -> None:
    """It counts tests only for tasks that fail, so there is no tally."""
    task = ""
    failed_in: dict[str, set[str]] = {}
    for block in blocks(lines, _EVENT, lambda line: False):
        if block.title["task"]:
            task = block.title["task"]
            continue
        parts = [part.removesuffix("()") for part in block.title["test"].split(" > ") if not _WORKER.match(part)]
        test, status = ".".join(parts), block.title["status"]
        if status == "FAILED":
            failed_in.setdefault(test, set()).add(task)
            trace = _trace(block.body)
            results.fail(range(block.at, block.at + 1 + len(trace)), test, trace, exception_line(trace))
        elif status == "SKIPPED":
            results.skipped(block.at, test)
        else:
            # The retry plugin runs a test again within its task. Another task is another variant of the code.
            (results.flaky if failed_in.get(test) == {task} else results.passed)(block.at, test)


def _trace(body: Sequence[str]) -> Sequence[str]:
    """Lines of standard error can land between a test and its trace."""
    head = body[:_STRAY_LINES]
    indented = starting_at(head, lambda line: line.startswith(("    ", "\t")))
    return until(body[len(head) - len(indented) :], at_margin) if indented else []
