"""The spec reporter of node:test."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks
from triage.readers.logs.runners.results import RunCollector, log_reader

_RECAP = re.compile(r"✖ failing tests:$")
_TITLE = re.compile(r"✖ (.+?)(?: \([\d.]++ms\))?$")
_PLACE = re.compile(r"test at (\S+):\d++:\d++$")
_COUNTS = re.compile(r"\N{INFORMATION SOURCE} tests \d")


@log_reader("node:test", " duration_ms ")
def read_node_test(lines: Lines, results: RunCollector) -> None:
    for summary in blocks(lines, _COUNTS):
        counts, end = " ".join(summary.body[:6]), summary.at
        for recap in blocks(summary.body, _RECAP):
            for block in blocks(recap.body, _TITLE, at_margin):
                place = _PLACE.match(recap.body[max(block.at - 1, 0)])
                end = summary.at + recap.at + block.at + 2
                test = f"{place[1]} > {block.title[1]}" if place else block.title[1]
                results.fail(range(end, end + 1 + len(block.body)), test, block.body)
        results.finish_summary(
            end, counts, passed="pass", failed="fail cancelled", skipped="skipped todo", labelled=True
        )
