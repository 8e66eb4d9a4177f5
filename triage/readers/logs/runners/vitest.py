"""Vitest's default and verbose reporters."""

import re

from triage.readers.logs.runners.blocks import Lines, LogBlock, blocks
from triage.readers.logs.runners.results import RunCollector, count, log_reader

_TITLE = re.compile(
    r" ?FAIL {2,}+(?:\|[^|]++\| |[^>\[]{1,80}?  )?(?P<test>[^\s>]++ > .+)"
    r"| ?FAIL {2,}+.*? \[ (?P<file>\S++) \]$"
    r"|⎯++ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯"
)
_SUMMARY = re.compile(r" ++Tests  \d++ (?:failed|passed|skipped|todo).* \((\d{1,12})\)$")
_VERBOSE = re.compile(r" ++([✓↓]) (?:\|[^|]++\| )?(\S++ > .+?)(?: \d++ms)?( \(retry x\d++\))?$")
_START = re.compile(r" ?RUN  v\d")


@log_reader("vitest", "⎯⎯", "Test Files  ")
def read_vitest(lines: Lines, results: RunCollector) -> None:
    waiting: list[LogBlock] = []
    for block in blocks(lines, _TITLE, lambda line: line.startswith(("⎯", " Test Files "))):
        # Tests that fail with the same error are listed above one copy of it.
        waiting.append(block)
        if block.body:
            for each in waiting:
                place = [f"{each.title['file']} failed to load"] if each.title["file"] else []
                message = next(filter(None, block.body), None)
                results.fail(each.span, each.title["test"], [*place, *block.body[:200]], message)
            waiting = []
    for at, line in enumerate(lines):
        if found := _SUMMARY.match(line):
            if count(line, "passed", "failed", "skipped", "todo", "expected") < int(found[1]):
                results.finish_uncounted(at)
            else:
                results.finish_summary(at, line, skipped="skipped todo")
        elif found := _VERBOSE.match(line):
            (results.skipped if found[1] == "↓" else results.flaky if found[3] else results.passed)(at, found[2])
        elif _START.match(line):
            results.start(at)
