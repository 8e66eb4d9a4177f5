"""Elixir's ExUnit."""

import re
from collections.abc import Sequence

from triage.readers.logs.runners.blocks import at_margin, blocks, first_line
from triage.readers.logs.runners.results import RunCollector, count, log_reader

_TITLE = re.compile(r" *+\d++\) (?:test|doctest|property|feature) (.+) \(([A-Z][\w.]*+)\)$")
_SUMMARY = re.compile(r"(?:\d++ (?:doctests?|propert(?:y|ies)|tests?), )++\d++ failures?(?:, \d++ \w++)*+$")


@log_reader("exunit", ".exs:", "Randomized with seed", "Running ExUnit")
def read_exunit(lines: Sequence[str], results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, at_margin):
        results.fail(block.span, f"{block.title[2]}.{block.title[1]}", block.body, first_line(block.body[1:]))
    for at, line in enumerate(lines):
        if _SUMMARY.match(line):
            total = count(line, "test", "tests", "doctest", "doctests", "property", "properties")
            skipped = count(line, "skipped", "excluded", "invalid")
            results.finish_total(at, total=total, failed=count(line, "failure", "failures"), skipped=skipped)
