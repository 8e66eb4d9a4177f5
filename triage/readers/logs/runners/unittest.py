"""Python's unittest, and the runners built on it: nose, Django and CPython's regrtest."""

import re

from triage.readers.logs.runners.blocks import Lines, LogBlock, at_margin, blocks, starting_at, until
from triage.readers.logs.runners.pytest.tracebacks import error_line
from triage.readers.logs.runners.results import RunCollector, labelled_count, log_reader

_TITLE = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS)(?: \[[\d.]++s\])?: (.+)")
_NAME = re.compile(r"(\S++) \(([\w.<>-]++)\)")
_RAN = re.compile(r"Ran (\d{1,12}) tests? in [\d.]++s")
_VERDICT = re.compile(r"(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$")
_VERBOSE = re.compile(r"(\w++ \([\w.]++\)) \.\.\. (ok$|skipped|expected failure)")
_STARTED = re.compile(r"(\w++ \([\w.]++\)) \.\.\.")
_NOT_LOADED = re.compile(r"unittest\.loader\.|^Failure: ")
_NOSE_CONTEXT = re.compile(r"test suite for <\w++ '([\w.]++)'")
_CAPTURED = re.compile(r"-++ >> begin captured|Std(?:out|err):$")
_RERUN = re.compile(r"Re-running (?:\d++ )?failed tests")
_FAILED_FILES = re.compile(r"\d++ tests? failed(?: again)?:$")
_RESULT = re.compile(r"(?:Tests r|R)esult: FAILURE then (?:SUCCESS|FAILURE)")
_CRASH = re.compile(r"\] (test[\w.]++) (?:crashed|timed out|failed|worker non-zero)")


@log_reader("unittest", "\nRan ", "Ran 0 ", "=====\nFAIL", "=====\nERROR", " ... ok", ") ...", "esult: FAILURE")
def read_unittest(lines: Lines, results: RunCollector) -> None:
    last_failed: dict[str, int] = {}
    for block in blocks(lines, _TITLE, lambda line: line.startswith("=" * 70) or _RAN.match(line)):
        if block.at and lines[block.at - 1].endswith("=" * 70) and (test := _take_failure(block, results)):
            last_failed[test] = block.at
    rerun_at, running = None, ""
    for at, line in enumerate(lines):
        if running and (_STARTED.match(line) or line == "ok"):
            results.ended(running)
        if ran := _RAN.match(line):
            _finish(at, int(ran[1]), lines[at + 1 : at + 6], results)
        elif ") ..." in line and (found := _VERBOSE.match(line)):
            (results.passed if found[2] == "ok" else results.skipped)(at, _test_id(found[1]))
        elif ") ..." in line and (found := _STARTED.match(line)) and not line.endswith(("FAIL", "ERROR")):
            results.running(at, running := _test_id(found[1]))
        elif "Re-running" in line and _RERUN.search(line):
            rerun_at = at
        elif rerun_at is not None and _RESULT.match(line):
            for test in [test for test, failed_at in last_failed.items() if failed_at < rerun_at]:
                results.flaky(last_failed.pop(test), test)
            rerun_at = None
    _take_crashed_files(lines, results)


def _take_failure(block: LogBlock, results: RunCollector) -> str | None:
    name = block.title[1]
    ruled = starting_at(block.body[:4], lambda line: line.startswith("-----"))
    body = block.body[len(block.body[:4]) - len(ruled) + 1 :] if ruled else block.body
    traceback = [line for line in until(body, _CAPTURED.match) if line != "-" * 70]
    test = None if _NOT_LOADED.search(name) else _test_id(name)
    message = error_line(traceback) or (None if any(traceback) else block.title[0])
    results.fail(block.span, test, [block.title[0], *traceback], message or next(filter(None, traceback)))
    return test


def _test_id(name: str) -> str:
    """Make a dotted id, without a subtest's parameters so that it counts as its test."""
    if found := _NAME.match(name):
        method, owner = found.groups()
        return owner if owner.endswith(f".{method}") else f"{owner}.{method}"
    return found[1] if (found := _NOSE_CONTEXT.match(name)) else name


def _finish(at: int, total: int, following: Lines, results: RunCollector) -> None:
    verdict = next(filter(_VERDICT.match, following), None)
    if verdict is None:
        results.finish_uncounted(at)
        return
    counts = verdict.replace("expected failures", "skipped").replace("=", ": ")
    failed = labelled_count(counts, "failures", "errors", "successes")
    results.finish_total(at, total=total, failed=failed, skipped=labelled_count(counts, "skipped", "skip"))


def _take_crashed_files(lines: Lines, results: RunCollector) -> None:
    """Add the files whose process died or timed out, for which regrtest names no test."""
    explained = {part for test in results.failed_tests() for part in test.split(".")}
    reasons = {found[1]: at for at, line in enumerate(lines) if (found := _CRASH.search(line[:200]))}
    for block in list(blocks(lines, _FAILED_FILES, lambda line: not line or at_margin(line)))[-1:]:
        for name in " ".join(block.body).split():
            if name in reasons and name.rpartition(".")[2] not in explained:
                at = reasons[name]
                results.fail(block.span, name, lines[at : at + 20], lines[at].rpartition("] ")[2])
