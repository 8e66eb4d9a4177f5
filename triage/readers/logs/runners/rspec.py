"""RSpec's progress and documentation formats."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, matching, starting_at, until
from triage.readers.logs.runners.results import RunCollector, log_reader

_FAILURES = re.compile(r"Failures:$")
_TITLE = re.compile(r" {1,2}\d++\) (.*)")
_RERUN = re.compile(r"(?:bin/)?rspec '?(?:\./)?([^\s:\[']++)\S*+ # (.*)")
_OUTSIDE = re.compile(r"An error occurred (?:while loading|in an? `)")
_SUMMARY = re.compile(r"\d++ examples?, \d++ failures?")
_RAISED = re.compile(r"\s*+[A-Z][\w:]*:$")
_ENDS = ("Finished in ", "Failed examples:", "Pending:", "Top ", "Deprecation Warnings:", "No examples found")


@log_reader("rspec", " examples, ", " example, ", "Failure/Error:")
def read_rspec(lines: Lines, results: RunCollector) -> None:
    files = {found[2].strip(): found[1] for line in lines if (found := _RERUN.match(line))}
    for section in blocks(lines, _FAILURES, lambda line: line.startswith(_ENDS)):
        for block in blocks(section.body, _TITLE):
            name = block.title[1].strip().removesuffix(" FIXED")
            test = f"{files[name]} > {name}" if name in files else name
            results.fail(section.span, test, block.body[:300], _message(block.body))
    for block in blocks(lines, _OUTSIDE, lambda line: line.startswith(_ENDS)):
        results.fail(block.span, None, [block.title.string, *block.body[:100]], _message(block.body))
    for at, line in matching(_SUMMARY, lines):
        results.finish_summary(at, line, total="example examples", failed="failure failures", skipped="pending")


def _message(body: Lines) -> str:
    """Find the reason, which follows the source that `Failure/Error:` quotes."""
    quoted = starting_at(body, lambda line: "Failure/Error:" in line)
    own = until(quoted[1:] or body, lambda line: line.lstrip().startswith("# "))
    if raised := starting_at(own, _RAISED.match):
        return first_line(raised)
    is_long_quote = bool(quoted) and quoted[0].endswith("Failure/Error:")
    reason = [line.strip() for line in (starting_at(own, lambda line: not line) if is_long_quote else own) if line]
    if len(reason) > 1 and reason[1].startswith("got"):
        return f"{reason[0]}, {reason[1]}"
    return first_line(reason or body)
