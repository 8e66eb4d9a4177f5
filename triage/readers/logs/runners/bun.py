"""`bun test`, which prints a test's error above its result."""

import re

from triage.readers.logs.runners.blocks import Lines, first_line, starting_at, until
from triage.readers.logs.runners.results import RunCollector, log_reader

_START = re.compile(r"bun test v\d")
_FILE = re.compile(r"(?:::group::|##\[group\])?(\S.{0,300}\.[cm]?[jt]sx?):$")
_RESULT = re.compile(
    r"(?P<status>\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (?P<name>.+?)(?P<retry> \(attempt \d++\))?(?: \[[\d.]++m?s\])?$"
)
_RECAP = re.compile(r"\d++ tests? (?:failed|skipped|todo):$")
_COUNT = re.compile(r" *+\d++ (?:pass|fail|skip|todo)$")
_END = re.compile(r"Ran \d++ tests? across \d++ files?\.|Bailed out after \d|No tests found!")
_UNHANDLED = "# Unhandled error between tests"
_ERROR = re.compile(r"(?:error|\w*(?:Error|Exception)): ")
_CARET = re.compile(r" *+\^$")
_MOST_LINES = 300


@log_reader("bun", "bun test v", "(fail) ", " across ")
def read_bun(lines: Lines, results: RunCollector) -> None:
    if not any(_START.match(line) or _END.match(line) for line in lines):
        return
    file, since, counts = "", 0, ""
    for at, line in enumerate(lines):
        if _START.match(line):
            results.start(at)
        elif found := _FILE.match(line):
            file, since = found[1].replace("\\", "/"), at + 1
        elif _RECAP.match(line):
            file = ""
        elif file and (found := _RESULT.match(line)):
            _take_result(found, f"{file} > {found['name']}", lines, range(since, at + 1), results)
            since = at + 1
        elif line == _UNHANDLED:
            body = until(lines[at + 2 : at + _MOST_LINES], lambda text: text.startswith("-----"))
            since = min(at + 3 + len(body), len(lines))
            results.fail(range(at, since), None, [f"{file}: {line[2:]}", *body], _message(_error(body)))
        elif _COUNT.match(line):
            counts += f" {line}"
        elif _END.match(line):
            if line.startswith("No tests") or (counts and line.startswith("Ran ")):
                results.finish_summary(at, counts, passed="pass", failed="fail", skipped="skip todo")
            else:
                results.finish_uncounted(at)
            file, counts = "", ""


def _take_result(found: re.Match[str], test: str, lines: Lines, span: range, results: RunCollector) -> None:
    at = span[-1]
    if found["status"] in ("(fail)", "✗"):
        # A time-out is explained below the result.
        reason = [text.removeprefix("  ^ ") for text in lines[at + 1 : at + 2] if text.startswith("  ^ ")]
        error = reason or _error(lines[max(span.start, at - _MOST_LINES) : at])
        results.fail(span, test, error, _message(error))
    elif found["status"] in ("(pass)", "✓"):
        (results.flaky if found["retry"] else results.passed)(at, test)
    else:
        results.skipped(at, test)


def _message(error: Lines) -> str:
    return first_line(error).removeprefix("error: ")


def _error(output: Lines) -> Lines:
    """Find the error in a test's output. It follows the quoted source, and Actions repeats it after its stack."""
    thrown = starting_at(starting_at(output, _CARET.match) or output, _ERROR.match) or output
    framed = len(until(thrown, lambda line: line.lstrip().startswith("at ")))
    return [*thrown[:framed], *until(thrown[framed:], lambda line: not line.startswith(" "))]
