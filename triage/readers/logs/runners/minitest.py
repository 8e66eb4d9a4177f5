"""Minitest with Rails' and minitest-reporters' formats, and test-unit."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, matching
from triage.readers.logs.runners.results import RunCollector, log_reader

_TITLE = re.compile(
    r" *+(?:\d++\) )?(?P<kind>Failure|Error|Skipped):(?: ?$| (?P<unit>.+\([A-Z][\w:]*+\))(?::(?P<reason>.*))?$)"
    r"| ?(?:FAIL|ERROR)(?:\[\"(?P<method>.+?)\", (?:#<.*?@name=\")?(?P<owner>[\w:]++)"
    r"| (?P<whole>[A-Z][\w:]*+#.+) \(\d)"
)
_NAME = re.compile(r"(?P<test>[^#]++#.+?|.+\([A-Z][\w:]*+\))(?: \[[^\[\]]*+\])?:?$")
_METHOD_OF_CLASS = re.compile(r"([^#]+)\(([\w:]++)\)$")
_SUMMARY = re.compile(r"\d++ (?:runs|tests), \d++ assertions, \d++ failures, \d++ errors")
_ENDS = re.compile(r"={20}|Finished in |(?:bin/)?rails test |[.SEF]{3,}$|rake aborted")
_SOURCE = re.compile(r"\s*+(?:\S+:\d++:in |(?:=> )?\d++: )")


@log_reader("minitest", " assertions, ", "# Running")
def read_minitest(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _TITLE, lambda line: _ENDS.match(line) or _SUMMARY.match(line)):
        found, body = block.title, block.body[:300]
        if found["method"]:
            test, body = f"{found['owner']}#{found['method']}", body[1:]
        elif found["unit"] or found["whole"]:
            test, body = found["unit"] or found["whole"], [found["reason"] or "", *body]
        elif body and (name := _NAME.match(body[0])):
            test, body = name["test"], body[1:]
        else:
            continue
        test = f"{parts[2]}#{parts[1]}" if (parts := _METHOD_OF_CLASS.match(test)) else test
        if found["kind"] == "Skipped":
            results.skipped(block.at, test)
        else:
            results.fail(block.span, test, body, _message(body))
    for at, line in matching(_SUMMARY, lines):
        results.finish_summary(
            at, line, total="runs tests", failed="failures errors", skipped="skips pendings omissions"
        )


def _message(body: Lines) -> str:
    reason = [line.strip() for line in body if line and not _SOURCE.match(line)]
    if len(reason) > 1 and (reason[1].startswith("Actual:") or reason[0].endswith(" but was")):
        return f"{reason[0]} {reason[1]}"
    return first_line(reason)
