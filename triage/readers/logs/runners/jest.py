"""Jest's default and verbose reporters."""

import re

from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, first_line, indent, starting_at, until
from triage.readers.logs.runners.results import RunCollector, log_reader

_FILE = re.compile(r" ?(?:PASS|FAIL) ++(?:\S++ ++){0,6}?(\S+\.\w{1,6})(?: \([^()]*+\))?$|Errors thrown in (\S++)$")
_TITLE = re.compile(r"(?: {2})?● (.+)")
_SUMMARY = re.compile(r"Tests: ++(?:\d++ \w++, )*+\d++ total")
_ENDS = ("Test Suites: ", "Summary of all failing", "Snapshot Summary", " › ", "-----", "=====", "Tests: ")
_NOT_A_FAILURE = re.compile(r"Console$|(?:Validation|Deprecation) Warning|Cannot log after|process\.exit called| ")
_NOT_LOADED = "Test suite failed to run"
_VERBOSE = re.compile(r" ++(?:([✓√])|([✕×])|○ skipped|✎ todo) (.+?)(?: \([\d.]++ ?m?s\))?$")
_RETRIED = " LOGGING RETRY ERRORS  "
_CAUSE = re.compile(r"\s*+(?:\w*Error: |\S.*error TS\d)")


@log_reader("jest", "● ", "Test Suites: ")
def read_jest(lines: Lines, results: RunCollector) -> None:
    files = _take_progress(lines, results)
    for block in blocks(lines, _TITLE, lambda line: line.startswith(_ENDS) or _FILE.match(line)):
        name, file = block.title[1], files[block.at]
        if _NOT_A_FAILURE.match(name) or file is None:
            continue
        body = _own_lines(block.body)
        if name == _NOT_LOADED:
            if first_line(body).startswith("Jest encountered an unexpected"):
                body = starting_at(body, _CAUSE.match) or body
            results.fail(block.span, None, [f"{file}: {name}", *body], first_line(body))
        else:
            results.fail(block.span, " > ".join([file, *name.split(" › ")]), body)


def _own_lines(body: Lines) -> Lines:
    if at_margin(next(filter(None, body), "")):
        return body
    return until(body, lambda line: at_margin(line) or line.startswith("  console."))


def _take_progress(lines: Lines, results: RunCollector) -> list[str | None]:
    """Record the progress lines, and give the failed file that each line is under."""
    files: list[str | None] = []
    file, red = None, False
    suites: list[str] = []
    retried: set[str] = set()
    for at, line in enumerate(lines):
        if found := _FILE.match(line):
            # A file at the project's root is shown as `./name`, and in reports as `name`.
            file = (found[1] or found[2]).replace("\\", "/").removeprefix("./")
            red, suites = "PASS" not in line[:6], []
            results.start(at)
        elif _SUMMARY.match(line):
            results.finish_summary(at, line, skipped="skipped todo pending")
            file = None
        elif line.startswith(_RETRIED):
            retried.add(line.removeprefix(_RETRIED))
        elif file and line.startswith("  "):
            suites = suites[: indent(line) // 2 - 1]
            if not (found := _VERBOSE.match(line)):
                suites.append(line.strip())
            elif not found[2]:
                record = results.flaky if " ".join([*suites, found[3]]) in retried else results.passed
                (record if found[1] else results.skipped)(at, " > ".join([file, *suites, found[3]]))
        files.append(file if red else None)
    return files
