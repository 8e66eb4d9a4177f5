"""Ginkgo, whose specs all run inside one Go test."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, matching, starting_at
from triage.readers.logs.runners.results import RunCollector, log_reader

_REPORT = re.compile(r"•!? (?:\[(?:FAILED|PANICKED|TIMEDOUT)\]|Failure|Panic)")
_RECAP = re.compile(r" *+\[(?:FAIL|Fail|PANICKED!|Panic!|TIMEDOUT|Timeout\.\.\.)\] (.+)")
_REASON = re.compile(r" ++\[(?:FAILED|PANICKED|TIMEDOUT)\] (?!in \[)")
_VERDICT = re.compile(r"(?:FAIL|SUCCESS)! .*\d Passed \| ")


@log_reader("ginkgo", " Passed | ")
def read_ginkgo(lines: Lines, results: RunCollector) -> None:
    for suite in blocks(lines, re.compile("Running Suite: "), _VERDICT.match):
        results.start(suite.at)
        reports = [report.body for report in blocks(suite.body, _REPORT, lambda line: line.startswith("-" * 30))]
        recap = starting_at(suite.body, lambda line: line.startswith("Summarizing "))
        for position, found in enumerate(filter(None, map(_RECAP.match, recap))):
            body = _from_reason(reports[position]) if position < len(reports) else []
            message = first_line(body).removeprefix("[FAILED] ")
            results.fail(suite.span, found[1].replace("[It] ", ""), body, message)
    for at, line in matching(_VERDICT, lines):
        results.finish_summary(at, line, skipped="pending skipped")


def _from_reason(report: Lines) -> Lines:
    """Skip to the reason. Version 1 does not mark it: there it follows the first blank line."""
    return starting_at(report, _REASON.match) or starting_at(report, lambda line: not line)
