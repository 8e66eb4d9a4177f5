"""Visual Studio's TRX, which `dotnet test --logger trx` writes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from triage.readers.reports.cases import ReportCase, run_error
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import XmlElement

_KINDS = ("UnitTest", "WebTest", "GenericTest", "ManualTest", "LoadTest", "Test")
_RESULTS = (*(f"{kind}Result" for kind in _KINDS), "TestResultAggregation")
_RECORD_TAGS = (*_RESULTS, "UnitTest", "RunInfo", "ResultSummary")
_PARTS = ("Output", "ErrorInfo", "Message", "StackTrace", "StdOut", "StdErr", "InnerResults", "TestMethod", "Text")
_OTHER_TAGS = (*_PARTS, "TestRun", "Results", "TestDefinitions", "RunInfos")
_FAILED = ("failed", "error", "timeout", "aborted")
_PASSED = ("passed", "passedbutrunaborted", "warning", "completed")


# CppUnit's root has the same name.
@xml_reader(
    lambda root, head: root == "TestRun" and "<FailedTests" not in head,
    record_tags=_RECORD_TAGS,
    other_tags=_OTHER_TAGS,
)
def read_trx(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    results: list[tuple[str, ReportCase]] = []
    classes: dict[str, str] = {}
    explained: set[XmlElement] = set()
    run_errors: list[str] = []
    run_failed = False
    for node in nodes:
        if node.tag == "UnitTest":
            method = node.first("TestMethod")
            classes[node.get("id")] = method.get("className").partition(",")[0] if method else ""
        elif node.tag == "RunInfo":
            run_errors += [node.text_at("Text")] if node.get("outcome").lower() in _FAILED else []
        elif node.tag == "ResultSummary":
            run_failed = run_failed or node.get("outcome").lower() in _FAILED
        elif node not in explained:
            results.append((node.get("testId"), case := _case(node)))
            if case.failure:  # A data-driven or ordered test fails with any of its rows.
                explained.update(node.ancestors())
    for test_id, case in results:  # The definitions may follow the results.
        test = dotted_id(classes.get(test_id, ""), case.test or "")
        yield replace(case, test=test, failure=case.failure and case.failure.but(test=test))
    if aborts := [error for error in run_errors if "run was aborted" in error]:
        yield run_error(failure_of(None, aborts[0], runner="dotnet"))
    elif run_failed and not any(case.failure for _, case in results):
        message = "\n".join(run_errors) or "The test run failed, but names no failing test"
        yield run_error(failure_of(None, message, runner="dotnet"))


def _case(node: XmlElement) -> ReportCase:
    name, error = node.get("testName"), node.first("Output", "ErrorInfo")
    outcome = node.get("outcome").lower() or ("error" if error else "")  # The default value is left out.
    if outcome not in _FAILED:
        return ReportCase("passed" if outcome in _PASSED else "skipped", name)
    if error:
        message, trace = error.text_at("Message"), error.text_at("StackTrace")
    else:
        message, trace = "", node.text_at("Output", "StdErr") or node.text_at("Output", "StdOut")
    failure = failure_of(name, message if message or trace else outcome, trace, runner="dotnet")
    return ReportCase("failed", name, failure)
