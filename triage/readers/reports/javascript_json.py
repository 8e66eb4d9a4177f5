"""The JSON reports of Jest, Vitest and Mocha."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from state.models.reading import Reading
from triage.readers.conclusion import unreadable
from triage.readers.preprocessing.document import Document
from triage.readers.reports import javascript_ids
from triage.readers.reports.cases import ReportCase, reading_of, run_error
from triage.readers.reports.failures import dotted_id, failure_of, plain_dedented
from triage.readers.reports.lines import is_preamble, json_object, string

MOST_CHARS = 64 << 20

Json = dict[str, Any]
_OPENING = re.compile(r'^[ \t]*+\{\s*+"', re.MULTILINE)
_JEST = re.compile(r'"num(?:Total|Failed)Test(?:Suite)?s"\s*+:')
_MOCHA = re.compile(r'"stats"\s*+:\s*+\{(?=[^{}]{0,999}?"passes")(?=[^{}]{0,999}?"failures")')


def read_javascript_json(document: Document) -> Reading | None:
    opening = _OPENING.search(document.head)
    if not opening or not is_preamble(document.head[: opening.start()]):
        return None
    if _JEST.search(document.head):
        return _read(document, "testResults", _jest_cases)
    # Mochawesome has the same `stats` over another layout.
    if _MOCHA.search(document.head) and '"passPercent"' not in document.head:
        return _read(document, "failures", _mocha_cases)
    return None


def _read(document: Document, required: str, cases_in: Callable[[Json], Iterator[ReportCase]]) -> Reading | None:
    text = ""
    for chunk in document.text_chunks():
        text += chunk
        if len(text) > MOST_CHARS:
            return unreadable(f"The JSON report is over {MOST_CHARS >> 20} MiB. Give a JUnit report instead.")
    text = text.lstrip("\ufeff")
    opening = _OPENING.search(text)
    report = json_object(text[opening.start() if opening else 0 : text.rfind("}") + 1])
    if report is None:
        return unreadable("The JSON report is cut off or malformed. Have the runner write it to a file of its own.")
    return reading_of(cases_in(report)) if isinstance(report.get(required), list) else None


def _jest_cases(report: Json) -> Iterator[ReportCase]:
    runner = "jest" if "numRuntimeErrorTestSuites" in report else "vitest"
    any_failed = False
    for suite in _objects(report, "testResults"):
        file = javascript_ids.project_path(string(suite.get("name")))
        cases = [_jest_case(result, file, runner) for result in _objects(suite, "assertionResults")]
        if suite.get("status") == "failed" and not any(case.failure for case in cases):
            path = dotted_id("", file)
            error = string(suite.get("message")).replace("● Test suite failed to run", "")
            cases.append(ReportCase("failed", path, failure_of(path, error, runner=runner), stops_suite=True))
        any_failed = any_failed or any(case.failure for case in cases)
        yield from cases
    if report.get("success") is False and not any_failed:
        yield run_error(failure_of(None, "The test run failed, but names no failing test", runner=runner))


def _jest_case(result: Json, file: str, runner: str) -> ReportCase:
    test = dotted_id("", (string(result.get("fullName")) or string(result.get("title"))).strip())
    if "ancestorTitles" in result and (title := string(result.get("title"))):
        test = javascript_ids.test_id(file, [*map(string, _list(result, "ancestorTitles")), title])
    errors = [plain_dedented(string(error)) for error in _list(result, "failureMessages")]
    if result.get("status") == "failed":
        return ReportCase("failed", test, failure_of(test, "\n\n".join(errors), runner=runner))
    if result.get("status") != "passed":
        return ReportCase("skipped", test)
    return ReportCase("flaky" if errors or _count(result, "invocations") > 1 else "passed", test)


def _mocha_cases(report: Json) -> Iterator[ReportCase]:
    for key in ("failures", "passes", "pending"):
        for result in _objects(report, key):
            test = dotted_id("", string(result.get("fullTitle")) or string(result.get("title")))
            if key == "failures":
                error = result["err"] if isinstance(result.get("err"), dict) else {}
                failure = failure_of(test, string(error.get("message")), string(error.get("stack")), runner="mocha")
                yield ReportCase("failed", test, failure, stops_suite='" hook' in string(result.get("title")))
            elif key == "pending":
                yield ReportCase("skipped", test)
            else:
                yield ReportCase("flaky" if _count(result, "currentRetry") else "passed", test)


def _count(parent: Json, key: str) -> int:
    value = str(parent.get(key))[:9]
    return int(value) if value.isdecimal() else 0


def _list(parent: Json, key: str) -> list[Any]:
    value = parent.get(key)
    return value if isinstance(value, list) else []


def _objects(parent: Json, key: str) -> list[Json]:
    return [item for item in _list(parent, key) if isinstance(item, dict)]
