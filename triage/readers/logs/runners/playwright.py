"""Playwright Test's list, line, dot and GitHub reporters."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, until
from triage.readers.logs.runners.results import RunCollector, log_reader

_NAME = r"(?:\[[^\]]++\] › )?(?P<file>[^\s:]++):\d++:\d++ › (?P<name>.+)"
_TITLE = re.compile(rf" ++\d++\) {_NAME}")
_LISTED = re.compile(rf" {{4}}{_NAME}")
_PROGRESS = re.compile(rf" ++(?P<mark>✓|ok|-) ++(?:\d++ )?{_NAME}")
_COUNT = re.compile(r"  (\d{1,12}) (failed|flaky|skipped|passed|interrupted|did not run)(?: \([\d.]++\w++\))?$")
_START = re.compile(r"Running \d++ tests? using \d++ worker")
_TIMING = re.compile(r"(?: \(retry #\d++\))?(?: \([\d.]++m?[smh]\))?$")
_AFTER_FIRST_TRY = re.compile(r" ++(?:Retry #\d|attachment #\d|Error Context: )")


@log_reader("playwright", " › ", " using ")
def read_playwright(lines: Lines, results: RunCollector) -> None:
    if not any(_START.match(line) or _TITLE.match(line) for line in lines):
        return
    verdicts = _take_summaries(lines, results)
    for block in blocks(lines, _TITLE, lambda line: at_margin(line) or _COUNT.match(line)):
        test = _test_id(block.title)
        # The title goes on to the step that failed, which the summary leaves out.
        parts = test.split(" > ", 20)
        test = next((t for n in range(len(parts), 1, -1) if (t := " > ".join(parts[:n])) in verdicts), test)
        if verdicts.get(test, "failed") == "failed":
            results.fail(block.span, test, until(block.body, _AFTER_FIRST_TRY.match))


def _take_summaries(lines: Lines, results: RunCollector) -> dict[str, str]:
    verdicts: dict[str, str] = {}
    counts: dict[str, int] = {}
    heading = ""
    for at, line in enumerate([*lines, ""]):
        if found := _COUNT.match(line):
            heading = found[2]
            counts[heading] = int(found[1])
        elif heading and (found := _LISTED.match(line)):
            # It may have failed in another browser.
            if verdicts.setdefault(test := _test_id(found), heading) == "flaky":
                results.flaky(at, test)
        elif heading:
            _finish(at - 1, counts, results)
            heading, counts = "", {}
        elif found := _PROGRESS.match(line):
            (results.skipped if found["mark"] == "-" else results.passed)(at, _TIMING.sub("", _test_id(found)))
        elif _START.match(line):
            results.start(at)
    return verdicts


def _finish(at: int, counts: dict[str, int], results: RunCollector) -> None:
    if "interrupted" in counts or "did not run" in counts:
        results.finish_uncounted(at)
    else:
        passed = counts.get("passed", 0) + counts.get("flaky", 0)
        results.finish(at, passed=passed, failed=counts.get("failed", 0), skipped=counts.get("skipped", 0))


def _test_id(found: re.Match[str]) -> str:
    return " > ".join([found["file"].replace("\\", "/"), *found["name"].rstrip(" ─=").split(" › ")])
