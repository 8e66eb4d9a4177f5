"""PHPUnit, and the Pest and Laravel printer."""

import re
from collections.abc import Sequence

from triage.readers.logs.runners.blocks import blocks
from triage.readers.logs.runners.results import RunCollector, count, labelled_count, log_reader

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
def read_phpunit(lines: Sequence[str], results: RunCollector) -> None:
    for section in blocks(lines, _SECTION, _SECTION_ENDS.match):
        for block in blocks(section.body, _TITLE):
            results.fail(section.span, block.title[1], block.body)
    for block in blocks(lines, _PEST_TITLE, lambda line: line.startswith("  ───") or _PEST_SUMMARY.match(line)):
        results.fail(block.span, block.title[1], block.body)
    for at, line in enumerate(lines):
        if _SUMMARY.match(line):
            failed, skipped = labelled_count(line, "failures", "errors"), labelled_count(line, "skipped", "incomplete")
            results.finish_total(at, total=labelled_count(line, "tests"), failed=failed, skipped=skipped)
        elif _OK.match(line):
            results.finish(at, passed=count(line, "test", "tests"), failed=0)
        elif _PEST_SUMMARY.match(line):
            results.finish_summary(at, line, "skipped")
        elif line.startswith("PHPUnit ") and " by Sebastian Bergmann" in line:
            results.start(at)
