"""R's testthat."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, matching
from triage.readers.logs.runners.results import RunCollector, labelled_count, log_reader

_TITLE = re.compile(
    r" *+(?:──|--) (?:\d++\. )?(?:Failure|Error)(?: \('?(?P<file>[^:#()]++)[^()]*+\))?: (?P<name>.+?)"
    r"(?: \(@(?P<old_file>[^#()]++)#\d++\))?(?: ++[─-]++)?$"
)
_SUMMARY = re.compile(r" *+\[ (?:FAIL \d++ \| WARN|OK: \d++ \| SKIPPED)")


@log_reader("testthat", "[ FAIL ", "testthat results")
def read_testthat(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, lambda line: not line or _SUMMARY.match(line)):
        parts = (block.title["file"] or block.title["old_file"], block.title["name"])
        results.fail(block.span, " > ".join(filter(None, parts)), block.body)
    # It counts expectations, not tests, and shows the line again as it goes.
    for at, line in matching(_SUMMARY, lines)[-1:]:
        results.finish_uncounted(at, green=not labelled_count(line, "fail", "failed"))
