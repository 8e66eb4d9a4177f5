"""NUnit's XML, in version 2 (`test-results`) and version 3 (`test-run`). Pester and Unity write it too."""

from collections.abc import Iterable, Iterator

from state.models.reading import Failure
from triage.readers.reports.cases import CaseStatus, ReportCase, run_error
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import XmlElement

_CONTAINERS = ("test-run", "test-results", "test-suite")
_OTHER_TAGS = ("results", "failure", "reason", "message", "stack-trace", "output", "assertions", "assertion")
_FAILED = ("failed", "failure", "error", "cancelled")
_PASSED = ("passed", "success", "warning")


@xml_reader(lambda root, _: root in _CONTAINERS, record_tags=(*_CONTAINERS, "test-case"), other_tags=_OTHER_TAGS)
def read_nunit(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    explained: set[XmlElement] = set()
    for node in nodes:
        status = _status(node)
        if node.tag == "test-case":
            test = _test_id(node)
            yield ReportCase(status, test, _failure(node, test) if status == "failed" else None)
        elif status == "failed" and (node not in explained or node.get("site") == "TearDown"):
            if not node.first("failure") and not node.first("reason") and not node.get("result"):
                continue  # Old versions call a suite unsuccessful when it only skipped tests.
            yield run_error(_failure(node, None))
        if status == "failed":
            explained.update(node.ancestors())


def _status(node: XmlElement) -> CaseStatus:
    result = node.get("result").lower()
    if result:
        return "failed" if result in _FAILED else "passed" if result in _PASSED else "skipped"
    if node.get("executed").lower() == "false":
        return "skipped"
    if node.get("success").lower() == "false" or node.first("failure"):
        return "failed"
    return "passed" if node.get("success").lower() == "true" else "skipped"


def _test_id(node: XmlElement) -> str | None:
    name = node.get("name")
    if node.get("fullname").endswith(name) and node.get("fullname"):
        return dotted_id("", node.get("fullname"))
    if "." in name.partition("(")[0]:
        return dotted_id("", name)
    suite = next((suite for suite in node.ancestors() if suite.tag == "test-suite"), None)
    return dotted_id(node.get("classname") or (suite.get("name") if suite else ""), name)


def _failure(node: XmlElement, test: str | None) -> Failure:
    message = node.text_at("failure", "message") or node.text_at("reason", "message")
    return failure_of(test, message, node.text_at("failure", "stack-trace") or node.text_at("output"), runner="dotnet")
