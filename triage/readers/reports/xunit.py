"""xUnit.net's own XML, versions 1 to 3."""

from collections.abc import Iterable, Iterator

from state.models.reading import Failure
from triage.readers.reports.cases import ReportCase, run_error
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import XmlElement

_OTHER_TAGS = ("assemblies", "assembly", "collection", "class", "failure", "message", "stack-trace", "output")


def _is_xunit(root: str, head: str) -> bool:
    # Maven's descriptors and Windows' manifests are also called `assembly`.
    is_lone = root == "assembly" and any(mark in head for mark in ("test-framework=", "run-date=", "<test "))
    return root == "assemblies" or is_lone


@xml_reader(_is_xunit, record_tags=("test", "error"), other_tags=_OTHER_TAGS)
def read_xunit(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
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
