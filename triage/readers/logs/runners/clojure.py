"""clojure.test, as Leiningen and the Clojure CLI print it."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, starting_at
from triage.readers.logs.runners.results import RunCollector, log_reader

_EVENT = re.compile(r"(?:lein test|Testing) (?P<space>[\w.-]++)$|(?:FAIL|ERROR) in \((?P<name>[^\s()]++)")


@log_reader("clojure.test", "FAIL in (", "ERROR in (")
def read_clojure(lines: Lines, results: RunCollector) -> None:
    """Read failures only: it counts assertions, not tests, so there is no tally."""
    prefix = ""
    for block in blocks(lines, _EVENT, lambda line: not line):
        if block.title["space"]:
            prefix = f"{block.title['space']}/"
        else:
            message = first_line(starting_at(block.body, lambda line: line.lstrip().startswith("actual: ")))
            results.fail(block.span, prefix + block.title["name"], [block.title.string, *block.body], message)
