"""xUnit.net's own XML, versions 1 to 3."""

from collections.abc import Iterable, Iterator

from state.models.reading import Failure, Reading
from triage.readers.preprocessing.document import Document
from triage.readers.reports.cases import ReportCase, run_error
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.xml_stream import read_xml, root_tag
from triage.readers.reports.xml_tree import XmlElement

_RECORD_TAGS = ("test", "error")
_CONTAINERS = ("assemblies", "assembly", "collection", "class")
_KNOWN_TAGS = (*_RECORD_TAGS, *_CONTAINERS, "failure", "message", "stack-trace", "output")


def read_xunit(document: Document) -> Reading | None:
    root = root_tag(document)
    # Maven's descriptors and Windows' manifests are also called `assembly`.
    is_lone = root == "assembly" and any(mark in document.head for mark in ("test-framework=", "run-date=", "<test "))
    if root != "assemblies" and not is_lone:
        return None
    return read_xml(document, _cases, record_tags=_RECORD_TAGS, known_tags=_KNOWN_TAGS)


def _cases(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    for node in nodes:
        if node.tag == "error":  # A fixture's clean-up, or a crash.
            if node.children or node.attributes:
                yield run_error(_failure(node, None))
            continue
        test, result = dotted_id(node.get("type"), node.get("name") or node.get("method")), node.get("result").lower()
        if result == "fail":
            yield ReportCase("failed", test, _failure(node, test))
        else:
            yield ReportCase("passed" if result == "pass" else "skipped", test)


def _failure(node: XmlElement, test: str | None) -> Failure:
    fault = node.first("failure") or node
    message = fault.text_at("message") or fault.get("exception-type")
    return failure_of(test, message, fault.text_at("stack-trace"), runner="dotnet")
