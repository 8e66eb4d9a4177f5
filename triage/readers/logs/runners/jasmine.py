"""Jasmine, and Karma with any framework."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, matching, until
from triage.readers.logs.runners.results import RunCollector, count, log_reader

_FAILURES = re.compile(r"Failures:$")
_TITLE = re.compile(r" {0,2}\d++\) (.+)|Suite error: ")
_SUMMARY = re.compile(r"\d++ specs?, \d++ failures?")
_BROWSER = r"[A-Z][A-Za-z ]{1,30} [\d.]++ \([^()]++\)"
_KARMA_TITLE = re.compile(rf"{_BROWSER} (?!ERROR$|LOG: |WARN: )(.+) FAILED$")
_KARMA_DONE = re.compile(rf"{_BROWSER}: Executed (\d{{1,9}}) of (\d{{1,9}})\b.*(?:secs?|mins?) / ")


@log_reader("jasmine", " specs, ", " spec, ")
def read_jasmine(lines: Lines, results: RunCollector) -> None:
    if not any(map(_SUMMARY.match, lines)):
        return
    for section in blocks(lines, _FAILURES, lambda line: line == "Pending:" or _SUMMARY.match(line)):
        for block in blocks(section.body, _TITLE):
            body = [line for line in block.body if line.strip() not in ("Message:", "Stack:")]
            results.fail(section.span, block.title[1], body)
    for at, line in matching(_SUMMARY, lines):
        results.finish_summary(at, line, total="spec specs", failed="failure failures", skipped="pending")


@log_reader("karma", ": Executed ")
def read_karma(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _KARMA_TITLE):
        body = until(block.body, at_margin)
        results.fail(block.span_with(body), block.title[1], body)
    # The counter is printed again after every test.
    for at, done in [(at, found) for at, line in enumerate(lines) if (found := _KARMA_DONE.match(line))][-1:]:
        skipped = int(found[1]) if (found := re.search(r"\(skipped (\d{1,9})\)", lines[at])) else 0
        if int(done[1]) + skipped >= int(done[2]):
            results.finish_total(at, total=int(done[2]), failed=count(lines[at], "failed"), skipped=skipped)
