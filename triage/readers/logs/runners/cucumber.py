"""Cucumber for Ruby and JavaScript, and behave."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, first_line, starting_at
from triage.readers.logs.runners.results import RunCollector, log_reader

_RECAP = re.compile(r"Failing [Ss]cenarios:$|Failures:$")
_LISTED = re.compile(r"(?:cucumber (?:-\S++ \S++ )*+|  )(?P<file>[^\s:]++):\d++ ++(?:# Scenario[^:]*+: )?(?P<name>.+)")
_NUMBERED = re.compile(r"\d++\) Scenario: (?P<name>.+) # (?P<file>[^\s:]++):\d++$")
_SCENARIO = re.compile(r" ++Scenario(?: Outline)?: (.*?\S)(?: ++# \S++)?$")
_ERROR = re.compile(r"Error\b|Exception\b|Assertion Failed")


@log_reader("cucumber", "Failing Scenarios:", "Failing scenarios:", ") Scenario: ")
def read_cucumber(lines: Lines, results: RunCollector) -> None:
    steps = {block.title[1]: block.body for block in blocks(lines, _SCENARIO, at_margin)}
    for recap in blocks(lines, _RECAP, lambda line: line == "Warnings:" or " scenarios (" in line):
        for opening in (_NUMBERED, _LISTED):
            for block in blocks(recap.body, opening, at_margin):
                if block.title["file"].endswith(".feature"):
                    body = (block.body if opening is _NUMBERED else steps.get(block.title["name"], []))[:200]
                    test = f"{block.title['file']} > {block.title['name']}"
                    message = first_line(starting_at(body, _ERROR.search)) or f"{test} failed"
                    results.fail(recap.span, test, body, message)
