"""TestNG's own `testng-results.xml`."""

from collections.abc import Iterable, Iterator

from state.models.reading import Failure
from triage.readers.reports.cases import ReportCase
from triage.readers.reports.failures import dotted_id, failure_of, plain_dedented
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import XmlElement

_OTHER_TAGS = ("testng-results", "suite", "test", "class", "exception", "message", "full-stacktrace")


@xml_reader(lambda root, _: root == "testng-results", record_tags=("test-method",), other_tags=_OTHER_TAGS)
def read_testng(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    retried: set[str | None] = set()
    passed: list[str | None] = []
    for node in nodes:
        test = dotted_id(node.parent.get("name") if node.parent else "", node.get("name"))
        status, is_set_up = node.get("status").upper(), node.get("is-config") == "true"
        if node.get("retried") == "true":
            retried.add(test)
        elif status == "FAIL":
            yield ReportCase("failed", test, _failure(node, test), stops_suite=is_set_up)
        elif status == "PASS" and not is_set_up:
            passed.append(test)
        elif not is_set_up:
            yield ReportCase("skipped", test)
    for test in passed:  # Attempts are not always in order.
        yield ReportCase("flaky" if test in retried else "passed", test)


def _failure(node: XmlElement, test: str | None) -> Failure:
    error = node.first("exception") or node
    stated = ": ".join(filter(None, [error.get("class"), plain_dedented(error.text_at("message"))]))
    return failure_of(test, stated, error.text_at("full-stacktrace"), runner="testng")
