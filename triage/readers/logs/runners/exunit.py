"""Elixir's ExUnit."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, first_line, matching
from triage.readers.logs.runners.results import RunCollector, log_reader

_TITLE = re.compile(r" *+\d++\) (?:test|doctest|property|feature) (.+) \(([A-Z][\w.]*+)\)$")
_SUMMARY = re.compile(r"(?:\d++ (?:doctests?|propert(?:y|ies)|tests?), )++\d++ failures?(?:, \d++ \w++)*+$")


@log_reader("exunit", ".exs:", "Randomized with seed", "Running ExUnit")
def read_exunit(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, at_margin):
        results.fail(block.span, f"{block.title[2]}.{block.title[1]}", block.body, first_line(block.body[1:]))
    for at, line in matching(_SUMMARY, lines):
        tests = "test tests doctest doctests property properties"
        results.finish_summary(at, line, total=tests, failed="failure failures", skipped="skipped excluded invalid")
