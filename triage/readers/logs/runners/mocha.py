"""Mocha's closing report, which its spec and dot reporters share, and which Cypress and Hardhat print too."""

import re

from triage.readers.logs.runners.blocks import Lines, LogBlock, blocks, indent, until
from triage.readers.logs.runners.results import RunCollector, count, log_reader

_PASSING = re.compile(r" *+\d++ passing(?: \(\d++\w++\))?$")
_OTHER_COUNT = re.compile(r" *+\d++ (?:pending|failing)$")
_TITLE = re.compile(r" {0,4}(\d{1,6})\) (.*)")
_TICK = re.compile(r" {2,}+[✓✔√] ")
_AFTER = re.compile(r"npm (?:ERR!|error)|error Command failed|[-=]{10}|  \(Results\)| ?ELIFECYCLE|make(?:\[\d+\])?: ")
_ANOTHER_RUN = re.compile(
    r"> \S++@|\$ |Tests: | ++Tests  |\N{INFORMATION SOURCE} tests | ++\d++ (?:tests? )?(?:passed|failed)"
    r"|\d++ specs?, |.{0,80}: Executed \d|Finished in |SUMMARY:"
)
_DEEPEST = 12


@log_reader("mocha", " passing")
def read_mocha(lines: Lines, results: RunCollector) -> None:
    for report in blocks(lines, _PASSING):
        counts = " ".join([report.title[0], *filter(_OTHER_COUNT.match, report.body[:6])])
        failing, number, end = count(counts, "failing"), 1, report.at
        for block in blocks(report.body, _TITLE, _AFTER.match):
            # The next run's progress numbers its failures too.
            if int(block.title[1]) == number <= failing:
                test, body = _split(block)
                start = report.at + 1 + block.at
                end = start + len(block.body) if number < failing else start
                results.fail(range(start, end + 1), test, body)
                number += 1
        results.finish_summary(end, counts, passed="passing", failed="failing", skipped="pending")
    _mark_starts(lines, results)


def _mark_starts(lines: Lines, results: RunCollector) -> None:
    """Start each run at its first tick. Other runners print ticks too, so one before their summary is theirs."""
    first_tick = None
    for at, line in enumerate(lines):
        if first_tick is None:
            first_tick = at if _TICK.match(line) else None
        elif _PASSING.match(line):
            results.start(first_tick)
            first_tick = None
        elif _ANOTHER_RUN.match(line):
            first_tick = None


def _split(block: LogBlock) -> tuple[str | None, Lines]:
    """Split a block into test id and body. Since version 4 each suite has a line, two columns deeper."""
    names, depth = [block.title[2]], indent(block.title[0]) + 5
    for line in block.body[:_DEEPEST]:
        if indent(line) not in (depth, depth + 1) or (names[-1].endswith(":") and indent(line) < 7):
            break
        names.append(line.strip())
        depth += 2
    while len(names) > 1 and not names[-1].endswith(":"):
        names.pop()
    test = " > ".join(filter(None, (name.strip() for name in names))).removesuffix(":")
    body = block.body[len(names) - 1 :]
    framed = len(until(body, lambda line: line.startswith("      at ")))
    body = [*body[:framed], *until(body[framed:], lambda line: line and indent(line) < 5)]
    return None if test.startswith("Uncaught error outside test suite") else test, body
