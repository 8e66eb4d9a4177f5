"""`cargo test` with its doctests, and cargo-nextest."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, starting_at, until
from triage.readers.logs.runners.results import RunCollector, log_reader

_START = re.compile(r"running \d++ tests?$")
_RESULT = re.compile(r"test (\S.*?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok$|FAILED|ignored)")
# With one thread, a test's name is printed as it starts.
_RUNNING = re.compile(r"test (\S++)(?: - should panic)? (?:has been running for over \d++ seconds|\.\.\.)")
_FAILURES = re.compile(r"failures:$")
_OUTPUT = re.compile(r"---- (.+) stdout ----$")
_LISTED = re.compile(r" {4}(\S++|\S++ - .*\(line \d++\))$")
_SUMMARY = re.compile(r"test result: (?:ok|FAILED)\. \d")
_PANIC = re.compile(r"thread '([^']++)'(?: \(\d++\))? (?:panicked at (.*)|has overflowed its stack)")
_OLD_PANIC = re.compile(r"'(.*?)(?:', [^\s']++)?$")
_ERROR = re.compile(r"Error: |error(?:\[\w++\])?: |note: test did not panic")
_NEXTEST = re.compile(
    r" *+(?P<retry>TRY \d++ )?(?P<status>PASS|LEAK|SKIP|FAIL|TIMEOUT|TMT|ABORT|ABRT|SEGV|SIG[A-Z]++|FAIL \+ LEAK)"
    r" \[[ \d.s]++\] (?:\([^()]++\) )?\S++ ++(?P<test>\S++)$"
)
_NEXTEST_SLOW = re.compile(r" ++SLOW \[> *+[\d.]++s\] (?:\([^()]++\) )?\S++ ++(\S++)$")
_NEXTEST_START = re.compile(r" ++Starting \d++ tests? across ")
_NEXTEST_SUMMARY = re.compile(r" ++Summary \[[ \d.s]++\] \d++(/\d++)? tests? run")


@log_reader("cargo", "test result: ", "running ", " ... FAILED", " stdout ----")
def read_cargo(lines: Lines, results: RunCollector) -> None:
    for section in blocks(lines, _FAILURES, _SUMMARY.match):
        for block in blocks(section.body, _OUTPUT):
            results.fail(section.span, block.title[1], *_body_and_message(block.body))
    # Under --nocapture a test has no block, and its output can come between its name and its result.
    panics = {b.title[1]: [b.title[0], *b.body[:30]] for b in blocks(lines, _PANIC, lambda line: not line)}
    listing, alone = False, ""
    for at, line in enumerate(lines):
        found = _RESULT.match(line) or (_LISTED.match(line) if listing else None)
        listing = line == "failures:" or (listing and bool(found))
        if found and (listing or found[2] == "FAILED"):
            results.fail(range(at, at + 1), found[1], *_body_and_message(panics.get(found[1], [])))
        elif found:
            (results.passed if found[2] == "ok" else results.skipped)(at, found[1])
        elif _SUMMARY.match(line):
            results.finish_summary(at, line, skipped="ignored")
        elif _START.match(line):
            results.start(at)
        elif found := _RUNNING.match(line):
            if " ..." in line:
                results.ended(alone)
                alone = found[1]
            results.running(at, found[1])


@log_reader("cargo", " tests across ", " test across ", " tests run: ", " test run: ")
def read_nextest(lines: Lines, results: RunCollector) -> None:
    for block in blocks(lines, _NEXTEST_SLOW):
        results.running(block.at, block.title[1])
    for block in blocks(lines, _NEXTEST, _NEXTEST_SUMMARY.match):
        test, status = block.title["test"], block.title["status"]
        if status == "SKIP":
            results.skipped(block.at, test)
        elif status in ("PASS", "LEAK"):
            (results.flaky if block.title["retry"] else results.passed)(block.at, test)
        else:
            body, message = _body_and_message([line.removeprefix("    ") for line in block.body], guess=False)
            results.fail(block.span, test, body, message or f"{status} {test}")
    for at, line in enumerate(lines):
        if _NEXTEST_START.match(line):
            results.start(at)
        elif (found := _NEXTEST_SUMMARY.match(line)) and found[1]:
            results.finish_uncounted(at)
        elif found:
            results.finish_summary(at, line, failed="failed timed", skipped="skipped")


def _body_and_message(output: Lines, *, guess: bool = True) -> tuple[Lines, str]:
    panic = starting_at(output, _PANIC.match)
    if panic and (found := _PANIC.match(panic[0])):
        before = output[max(len(output) - len(panic) - 8, 0) : len(output) - len(panic)]
        body = [*before, *until(panic, lambda line: line.startswith(("note: run with", "note: Some details")))]
        # Before Rust 1.73 the message was quoted on the same line.
        old = _OLD_PANIC.match(found[2] or "")
        return body, old[1] if old else first_line(panic[1:] if found[2] else panic)
    error = starting_at(output, _ERROR.match)
    return error or output, first_line(error or (output if guess else []))
