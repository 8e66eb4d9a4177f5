"""The JSON events of `dart test` and `flutter test`."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from state.models.reading import Reading
from triage.readers.preprocessing.document import Document
from triage.readers.reports.cases import ReportCase, reading_of
from triage.readers.reports.dart_output import dart_failure, dart_test_id
from triage.readers.reports.lines import ClippedOutput, is_job_log, json_object, lines_of, string

_START = re.compile(r'^\{(?=.{0,300}?"protocolVersion"\s*+:).{0,300}?"type"\s*+:\s*+"start"', re.MULTILINE)


@dataclass
class _DartTest:
    name: str = ""
    error: str = ""
    trace: str = ""
    printed: ClippedOutput = field(default_factory=ClippedOutput)
    retried: bool = False
    done: dict[str, Any] | None = None


def read_dart_json(document: Document) -> Reading | None:
    if not _START.search(document.head) or is_job_log(document.head):
        return None
    files: dict[str, str] = {}
    tests: dict[str, _DartTest] = defaultdict(_DartTest)
    earlier: list[_DartTest] = []
    is_whole = True
    open_runs = 0
    for event in filter(None, map(json_object, lines_of(document))):
        kind, suite, started = event.get("type"), event.get("suite"), event.get("test")
        if kind == "start":
            # Each run numbers its tests anew.
            earlier += tests.values()
            tests.clear()
            open_runs += 1
        elif kind == "done":
            open_runs -= 1
            is_whole = is_whole and event.get("success") is not None
        elif kind == "suite" and isinstance(suite, dict):
            files[str(suite.get("id"))] = string(suite.get("path"))
        elif kind == "testStart" and isinstance(started, dict):
            file = files.get(str(started.get("suiteID")), "")
            tests[str(started.get("id"))].name = dart_test_id(file, string(started.get("name")))
        elif str(event.get("testID")) in tests:
            _add(tests[str(event.get("testID"))], event)
    cases = [case for test in (*earlier, *tests.values()) if (case := _case(test))]
    return reading_of(
        cases, damage=None if is_whole and not open_runs else "The test events stop before the run's end."
    )


def _add(test: _DartTest, event: dict[str, Any]) -> None:
    kind = event.get("type")
    if kind == "testDone":
        test.done = event
    elif kind == "error" and not test.error:
        test.error, test.trace = string(event.get("error")), string(event.get("stackTrace"))
    elif kind == "print" and test.error and string(event.get("message")).startswith("Retry: "):
        test.error, test.retried = "", True
    elif kind == "print":
        test.printed.add(string(event.get("message")) + "\n")


def _case(test: _DartTest) -> ReportCase | None:
    # An error can also arrive after its test has passed.
    if test.error or (test.done and test.done.get("result") != "success"):
        failure = dart_failure(test.name, test.error, test.trace, str(test.printed))
        return ReportCase("failed", failure.test, failure, stops_suite=not failure.test)
    if not test.done or test.done.get("hidden"):
        return None
    return ReportCase("skipped" if test.done.get("skipped") else "flaky" if test.retried else "passed", test.name)
