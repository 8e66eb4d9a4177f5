"""sbt with ScalaTest, MUnit or JUnit."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, deeper_than, indent, matching, without_prefix
from triage.readers.logs.runners.results import RunCollector, log_reader

_LEVEL = re.compile(r"\[(?:info|error)\](?: |$)")
_EVENT = re.compile(
    r"(?P<suite>[A-Z][\w$]*+):$"
    r"| *+(?:- )?(?P<name>\S.*) \*\*\* (?P<how>FAILED|ABORTED) \*\*\*"
    r"|Test (?P<junit>[\w$]++\.\S++) failed: (?P<reason>.*?)(?:, took [\d.]++ ?s\w*+)?$"
    r"|==> X (?P<munit>.+?)  ?[\d.]++s (?P<thrown>.*)"
)
_SUMMARY = re.compile(r"Tests: succeeded \d|(?:Passed|Failed): Total \d")


@log_reader("sbt", "*** FAILED ***", "*** ABORTED ***", ": Total ", "Tests: succeeded ")
def read_sbt(raw: Lines, results: RunCollector) -> None:
    lines = without_prefix(_LEVEL, raw)
    suite = ""
    for block in blocks(lines, _EVENT, lambda line: line.lstrip().startswith("- ")):
        found, depth = block.title, indent(block.title[0])
        body = deeper_than(depth, block.body)
        span = block.span_with(body)
        if found["suite"]:
            suite = found["suite"]
        elif found["name"]:
            is_test = found["how"] == "FAILED"
            results.fail(span, f"{suite}.{found['name']}".lstrip(".") if is_test else found["name"], body)
        else:
            results.fail(span, found["junit"] or found["munit"], [found["reason"] or found["thrown"] or "", *body])
    for at, line in matching(_SUMMARY, lines):
        # When both summaries are there, they count the same tests.
        if not any(map(_SUMMARY.match, lines[max(at - 4, 0) : at])):
            counts, skipped = line.partition(": ")[2], "canceled ignored pending skipped"
            results.finish_summary(
                at, counts, passed="succeeded passed", failed="failed errors", skipped=skipped, labelled=True
            )
