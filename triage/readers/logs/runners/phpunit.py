"""PHPUnit, and the Pest and Laravel printer."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks
from triage.readers.logs.runners.results import RunCollector, count, log_reader

_SECTION = re.compile(r"There (?:was|were) \d++ (?:failure|error)s?:$")
_SECTION_ENDS = re.compile(r"--$|There (?:was|were) \d|FAILURES!|ERRORS!|\d++ tests? triggered|Tests: \d")
_TITLE = re.compile(
    r"\d++\) (?:([\w\\]++::\w++(?: with data set (?:#\d++|\".*?\"(?= \(|$)))?"
    r"|\S+\.phpt$|\w++\\[\w\\]++$)|Error$)"
)
_SUMMARY = re.compile(r"Tests: \d++, Assertions: \d")
_OK = re.compile(r"OK \(\d++ tests?, ")
_PEST_TITLE = re.compile(r" ++(?:FAILED |•) ([\w\\]++… ?>.*?|[\w\\]++ > .+?)(?: {2,}+\w++)?$")
_PEST_SUMMARY = re.compile(r"  Tests: ++\d++ (?:failed|passed|skipped|risky|deprecated)")


@log_reader("phpunit", ", Assertions: ", " assertion", "PHPUnit ", "  Tests:  ")
def read_phpunit(lines: Lines, results: RunCollector) -> None:
    for section in blocks(lines, _SECTION, _SECTION_ENDS.match):
        for block in blocks(section.body, _TITLE):
            results.fail(section.span, block.title[1], block.body)
    for block in blocks(lines, _PEST_TITLE, lambda line: line.startswith("  ───") or _PEST_SUMMARY.match(line)):
        results.fail(block.span, block.title[1], block.body)
    for at, line in enumerate(lines):
        if _SUMMARY.match(line):
            results.finish_summary(
                at, line, total="tests", failed="failures errors", skipped="skipped incomplete", labelled=True
            )
        elif _OK.match(line):
            results.finish(at, passed=count(line, "test", "tests"), failed=0)
        elif _PEST_SUMMARY.match(line):
            results.finish_summary(at, line, skipped="skipped")
        elif line.startswith("PHPUnit ") and " by Sebastian Bergmann" in line:
            results.start(at)
