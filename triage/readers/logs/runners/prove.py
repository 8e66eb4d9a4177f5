"""Perl's prove and `make test`, which report by file."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks
from triage.readers.logs.runners.results import RunCollector, log_reader

_FAILED_TEST = re.compile(r" *+#   Failed test(?: '(.*)')?")
_PLACE = re.compile(r"\bat (\S+\.t) line \d")
_FILE = re.compile(r"(\S++) ++\(Wstat: (\d++).* Failed: (\d++)\)")


@log_reader("prove", "(Wstat: ", "Result: PASS")
def read_prove(lines: Lines, results: RunCollector) -> None:
    explained: set[str] = set()
    for block in blocks(lines, _FAILED_TEST, lambda line: not line.lstrip().startswith("# ")):
        body = [line.strip() for line in (block.title.string, *block.body)]
        if place := _PLACE.search(" ".join(body[:2])):
            explained.add(place[1])
            test = f"{place[1]} > {block.title[1]}" if block.title[1] else place[1]
            results.fail(block.span, test, body, body[0].lstrip("# "))
    for at, line in enumerate(lines):
        if (found := _FILE.match(line)) and found[1] not in explained and (found[2], found[3]) != ("0", "0"):
            results.fail(range(at, at + 1), found[1], lines[at : at + 3])
        elif line == "Result: PASS":
            results.finish_uncounted(at, green=True)
