"""JUnit XML, in the dialects of Ant, Surefire, Gradle, pytest, Jest, Go, PHPUnit, GoogleTest and the like."""

import re
from collections.abc import Iterable, Iterator

from state.models.reading import Failure
from triage.readers.logs.error_lines import states_an_error
from triage.readers.reports import junit_deno, junit_dialects, junit_go, junit_pytest
from triage.readers.reports.cases import CaseStatus, ReportCase, run_error
from triage.readers.reports.failures import main_error_line, plain_dedented
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import XmlElement
from triage.readers.text import NO_ERROR_SHOWN, clip_middle, headline, plain

_RECORD_TAGS = ("testsuites", "testsuite", "testcase")
_FAULTS = ("failure", "error", "rerunFailure", "rerunError")
_FLAKES = ("flakyFailure", "flakyError")
_OUTPUTS = ("system-out", "system-err")
_OTHER_TAGS = (*_FAULTS, *_FLAKES, *_OUTPUTS, "skipped", "stackTrace", "properties", "property")
_FAILED_WORDS = {"fail", "failed", "failure", "error", "errored", "broken", "timeout", "timedout"}
_SKIPPED_WORDS = {"skip", "skipped", "notrun", "disabled", "suppressed", "ignored", "pending", "undefined", "untested"}
_GENERIC_MESSAGE = re.compile(r"(?i)(?:test |assertion )?(?:failed|failure|error|null)?\.?")
_PLACE_ONLY = re.compile(r"=== RUN|--- FAIL|● Test suite failed to run|\S+:\d+$")


def _is_junit(root: str, head: str) -> bool:
    return root in _RECORD_TAGS or (root != "html" and "<testsuite" in head and "<testcase" in head)


@xml_reader(_is_junit, record_tags=_RECORD_TAGS, other_tags=_OTHER_TAGS)
def read_junit(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    any_failure, counts_failures = False, None
    held: list[tuple[XmlElement, ReportCase]] = []
    for node in nodes:
        if node.tag == "testcase":
            if not junit_deno.only_sums_up_steps(node):
                held.append((node, _case(node)))
            node.children.clear()
            continue
        cases = list(_without_repeats(held))
        held.clear()
        if node.all(*_FAULTS):
            cases.append(run_error(_failure(node, None)))
        elif any(node.get(count).lstrip("0").isdecimal() for count in ("failures", "errors")):
            counts_failures = counts_failures or node
        any_failure = any_failure or any(case.status in ("failed", "flaky") or case.excused for case in cases)
        yield from cases
    yield from _without_repeats(held)
    if counts_failures and not any_failure and not any(case.failure for _, case in held):
        message = f"The report counts failures in {counts_failures.get('name') or 'its suite'}, but names none"
        yield run_error(Failure(message=headline(message)))


def _without_repeats(suite: list[tuple[XmlElement, ReportCase]]) -> Iterator[ReportCase]:
    """Give one suite's cases, without those that only repeat or sum up others."""
    suite = junit_pytest.without_early_attempts(suite)
    retried = junit_dialects.passed_on_retry(suite) | junit_go.passed_on_rerun([case for _, case in suite])
    parents = junit_go.failed_parents(case for _, case in suite)
    already_failed: set[str | None] = set()
    for node, case in suite:
        if case.test in retried:
            if case.status == "passed":
                yield ReportCase("passed" if case.test in parents else "flaky", case.test)
        elif not case.failure or (case.test not in parents and case.test not in already_failed):
            yield case
        if case.failure and junit_dialects.repeats(node, case.failure):
            already_failed.add(case.test)


def _case(node: XmlElement) -> ReportCase:
    if junit_dialects.may_fail(node):
        return ReportCase("skipped", junit_dialects.test_id(node), excused=True)
    status, faults = _status(node), node.all(*_FAULTS)
    traceback = "\n".join(_body(fault) for fault in faults)
    if junit_pytest.is_writer(node, traceback):
        return junit_pytest.case(node, status, faults, traceback)
    if junit_go.is_writer(node, traceback):
        return junit_go.case(node, status, traceback or _output(node) or (faults[0].get("message") if faults else ""))
    test = junit_dialects.test_id(node)
    return ReportCase(status, test, _failure(node, test) if status == "failed" else None)


def _status(node: XmlElement) -> CaseStatus:
    tags = {child.tag for child in node.children}
    words = {node.get("status").lower(), node.get("result").lower()}
    if not tags.isdisjoint(_FAULTS) or words & _FAILED_WORDS:
        return "failed"
    if "skipped" in tags or words & _SKIPPED_WORDS or node.get("ignored") == "true":
        return "skipped"
    return "passed" if tags.isdisjoint(_FLAKES) and "flaky" not in words else "flaky"


def _failure(node: XmlElement, test: str | None) -> Failure:
    faults = node.all("failure", "error") or node.all(*_FAULTS)
    bodies = [_body(fault) or plain(fault.get("message")) for fault in faults]
    detail = "\n\n".join(dict.fromkeys(filter(None, bodies)))
    if _GENERIC_MESSAGE.fullmatch(detail) and (output := _output(node)):
        message, detail = main_error_line(output), output
    else:
        message = _message(faults[0] if faults else node, detail, node.get("name"))
    return Failure(test=test, message=message, detail=clip_middle(detail), runner=junit_dialects.runner(node))


def _output(node: XmlElement) -> str:
    return "\n".join(filter(None, map(_body, node.all(*_OUTPUTS))))


def _body(node: XmlElement) -> str:
    return plain_dedented("\n".join([node.text, *(trace.text for trace in node.all("stackTrace"))]))


def _message(fault: XmlElement, detail: str, name: str) -> str:
    stated, kind = headline(plain(fault.get("message"))), plain(fault.get("type"))
    if not _GENERIC_MESSAGE.fullmatch(stated):
        # The trace's first line is the same message with the exception's type in front.
        first = headline(detail)
        return first if first.endswith(stated) else stated
    lines = [line.strip() for line in detail.splitlines()[:200] if line.strip()]
    if lines and name and lines[0].endswith(f"::{name}"):  # PHPUnit opens with the test's name.
        lines = lines[1:]
    lines = [line for line in lines if not _PLACE_ONLY.match(line)]
    if lines and lines[0].startswith("Traceback "):
        lines = list(filter(states_an_error, lines))[-1:] or lines[-1:]
    return headline("\n".join(lines[:2])) or headline(kind) or stated or NO_ERROR_SHOWN
