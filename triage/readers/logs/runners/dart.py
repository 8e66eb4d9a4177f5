"""`dart test` and `flutter test`: the expanded and compact reporters, and the one they choose on Actions."""

import re

from state.models.reading import Failure
from triage.readers.logs.runners.blocks import Lines, at_margin, blocks, starting_at, until
from triage.readers.logs.runners.results import RunCollector, log_reader
from triage.readers.reports.dart_output import dart_failure, dart_test_id, is_loading

_PROGRESS = re.compile(
    r"\d\d++:\d\d \+(?P<passed>\d{1,9})(?: ~(?P<skipped>\d{1,9}))?(?: -(?P<failed>\d{1,9}))?: (?P<name>.+)"
)
_VERDICT = re.compile(r"(?:All (?:other )?tests (?:passed!|skipped\.)|Some tests failed\.|No tests ran\.)$")
_NAME = re.compile(r"(?:\[[\w ,]++\] )?(?:(\S+\.dart): )?(.+)")
# The runner rewrites `::group::` and `::error::` in the log that it keeps.
_ON_ACTIONS = re.compile(
    r"(?:::group::|##\[group\])?(?P<mark>[✅❌❎⏭])\ufe0f? (?P<name>.+?)(?: \((?:failed|skipped)[a-z ]*+\))?$"
)
_SUMMARY = re.compile(r"(?:🎉 |::error::|##\[error\])?\d++ tests? passed(?:, \d++ failed)?(?:, \d++ skipped)?\.$")
_WIDGET_ERROR = re.compile(r"Test failed\. See exception logs above")
_EXPECTED = re.compile(r"Expected: ")
_MOST_LINES = 300


@log_reader("dart", " +0: ", ": Some tests failed.", ": All tests passed!", " [E]")
def read_dart(lines: Lines, results: RunCollector) -> None:
    # Files run in parallel, so other tests' lines can come between what a test prints and its failure.
    printed: dict[str, Lines] = {}
    latest: Lines = []
    current = ""
    for block in blocks(lines, _PROGRESS):
        name = block.title["name"]
        passed, skipped, failed = (int(block.title[word] or 0) for word in ("passed", "skipped", "failed"))
        results.ended(current)
        if _VERDICT.match(name):
            results.finish(block.at, passed=passed, failed=failed, skipped=skipped)
        elif name.endswith(" [E]"):
            test, body = _test_id(name.removesuffix(" [E]")), until(block.body[:_MOST_LINES], at_margin)
            own = printed.pop(test, [])
            if any(line.lstrip().startswith("Retry: ") for line in block.body):
                results.flaky(block.at, test)
            else:
                results.add(block.span_with(body), _failure(test, body, latest if is_loading(test) else own))
        else:
            current, latest = _test_id(name), block.body[-_MOST_LINES:]
            printed[current] = [*printed.get(current, []), *latest][-_MOST_LINES:]
            if is_loading(current):
                results.start(block.at)
            else:
                results.running(block.at, current)


@log_reader("dart", " tests passed", " test passed")
def read_dart_on_actions(lines: Lines, results: RunCollector) -> None:
    # Many scripts print such a summary, so it needs one of the reporter's own marks too.
    has_failure = any("❌ " in line and " (failed" in line for line in lines)
    ends = [at for at, line in enumerate(lines) if _SUMMARY.match(line) and (has_failure or "🎉" in line)]
    if not ends:
        return
    for block in blocks(lines[: ends[-1]], _ON_ACTIONS, lambda line: line == "::endgroup::" or _SUMMARY.match(line)):
        test, mark = _test_id(block.title["name"]), block.title["mark"]
        retries = [at for at, line in enumerate(block.body) if line.startswith("Retry: ")]
        if mark == "❌" and "(failed" in block.title[0]:
            body = block.body[retries[-1] + 1 if retries else 0 :][:_MOST_LINES]
            # What the test printed is not set apart from its error.
            error = starting_at(body, _WIDGET_ERROR.match) or starting_at(body, _EXPECTED.match)
            results.add(block.span, _failure(test, error or body, body))
        elif mark != "❌" and not is_loading(test):
            (results.skipped if mark != "✅" else results.flaky if retries else results.passed)(block.at, test)
    for at in ends:
        results.finish_summary(at, lines[at], passed="test tests", skipped="skipped")


def _test_id(name: str) -> str:
    """Make an id. The runner names the file only when it runs more than one."""
    found = _NAME.match(name)
    return dart_test_id(found[1] or "", found[2]) if found else name


def _failure(test: str, error: Lines, printed: Lines) -> Failure:
    return dart_failure(test, "\n".join(error), printed="\n".join(printed))
