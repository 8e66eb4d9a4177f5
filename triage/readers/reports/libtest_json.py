"""The JSON events of Rust's test harness, which nextest can write too."""

import re

from state.models.reading import Reading
from triage.readers.logs.error_lines import states_an_error
from triage.readers.preprocessing.document import Document
from triage.readers.reports.cases import ReportCase, reading_of, run_error
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.lines import is_job_log, json_object, lines_of, string

_SUITE = re.compile(r'^\{\s*+"type"\s*+:\s*+"suite"\s*+,\s*+"event"', re.MULTILINE)
_PANIC = re.compile(r"panicked at (?:\S++\n)?(.*)")


def read_libtest_json(document: Document) -> Reading | None:
    if not _SUITE.search(document.head) or is_job_log(document.head):
        return None
    cases: list[ReportCase] = []
    open_suites, any_ended, last_error = 0, False, ""
    for line in lines_of(document):
        if (event := json_object(line)) is None:
            last_error = line if states_an_error(line) else last_error
            continue
        kind, result, last_error = event.get("type"), event.get("event"), ""
        test = dotted_id("", string(event.get("name")))
        if kind == "suite":
            open_suites += 1 if result == "started" else -1
            any_ended = any_ended or result != "started"
        elif kind == "test" and result == "failed":
            output = string(event.get("stdout"))
            panic = _PANIC.search(output)
            message = panic[1] if panic else string(event.get("message")) or string(event.get("reason"))
            cases.append(ReportCase("failed", test, failure_of(test, message, output, runner="cargo")))
        elif kind == "test" and result in ("ok", "ignored"):
            cases.append(ReportCase("passed" if result == "ok" else "skipped", test))
    if last_error and not any(case.failure for case in cases):
        cases.append(run_error(failure_of(None, last_error, runner="cargo")))
    is_whole = any_ended and not open_suites
    return reading_of(cases, damage=None if is_whole else "The test events stop before every suite has ended.")
