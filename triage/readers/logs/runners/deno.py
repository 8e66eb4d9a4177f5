"""`deno test`, with its steps. A test that fails only because a step did is left out."""

import re

from triage.readers.logs.runners.blocks import Lines, blocks, first_line, indent
from triage.readers.logs.runners.results import RunCollector, log_reader
from triage.readers.reports.junit_deno import deno_test_id

_START = re.compile(r"running \d++ tests? from (\S.*)")
_PROGRESS = re.compile(
    r"(?:(?P<file>\S++) => )? *+(?P<name>\S.*?) \.\.\.(?: (?P<status>ok|FAILED|ignored|cancelled|retrying)\b.*)?$"
)
_SECTION = re.compile(r" ?ERRORS$")
_SECTION_END = re.compile(r" ?FAILURES$")
_TITLE = re.compile(r"(?P<name>\S.*) => (?P<file>\S+):\d++:\d++$|(?P<broken>\S++) \(uncaught error\)$")
_SUMMARY = re.compile(r"(?:ok|FAILED) \| \d++ passed")
_COUNT = re.compile(r"\| (\d{1,12}) (passed|failed|ignored)(?: \((\d{1,12}) steps?\))?")


@log_reader("deno", " from ./", " from file:", " from ../", " passed | ", " step) | ", " steps) | ")
def read_deno(lines: Lines, results: RunCollector) -> None:
    files = _take_progress(lines, results)
    for section in blocks(lines, _SECTION, _SECTION_END.match):
        for block in blocks(section.body, _TITLE):
            message = first_line(block.body).removeprefix("error: ")
            if name := block.title["name"]:
                # The title's place is where the test was registered, which can be a library's file.
                names = name.split(" ... ")
                ran_in = files.get(tuple(names), [])
                file = block.title["file"] if block.title["file"] in ran_in or not ran_in else ran_in[0]
                ran_in[:] = [other for other in ran_in if other != file]
                results.fail(section.span, deno_test_id(file, names), block.body, message)
            else:
                results.fail(section.span, None, [block.title[0], *block.body], message)


def _take_progress(lines: Lines, results: RunCollector) -> dict[tuple[str, ...], list[str]]:
    """Record the progress lines, and give the files in which each name failed."""
    failed: dict[tuple[str, ...], list[str]] = {}
    file, in_output = "", False
    names: list[str] = []
    retried: set[str] = set()
    for at, line in enumerate(lines):
        if found := _START.match(line):
            file, names = found[1], []
            results.start(at)
        elif _SUMMARY.match(line):
            counts = {word: int(tests) + int(steps or 0) for tests, word, steps in _COUNT.findall(line)}
            results.finish(
                at, passed=counts.get("passed", 0), failed=counts.get("failed", 0), skipped=counts.get("ignored", 0)
            )
            file = ""
        elif line.startswith("-----") and "output" in line:
            in_output = "output end" not in line
        elif " ..." in line and not in_output and (found := _PROGRESS.match(line)) and (file or found["file"]):
            names = [*names[: indent(line) // 2], *found["name"].split(" ... ")]
            test, status = deno_test_id(found["file"] or file, names), found["status"]
            if status == "ok":
                (results.flaky if test in retried else results.passed)(at, test)
            elif status == "ignored":
                results.skipped(at, test)
            elif status == "retrying":
                retried.add(test)
            elif status:
                results.ended(test)
                failed.setdefault(tuple(names), []).append(found["file"] or file)
            else:
                results.ended(deno_test_id(file, names[:-1]))
                results.running(at, test)
    return failed
