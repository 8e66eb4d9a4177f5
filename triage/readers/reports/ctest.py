"""The `Test.xml` that `ctest -T Test` writes."""

import base64
import re
import zlib
from collections.abc import Iterable, Iterator

from gateways.files import decode
from triage.readers.reports.cases import ReportCase
from triage.readers.reports.failures import dotted_id, failure_of
from triage.readers.reports.xml_stream import xml_reader
from triage.readers.reports.xml_tree import TEXT_CHARS, XmlElement

_OTHER_TAGS = ("Site", "Testing", "TestList", "Name", "Results", "NamedMeasurement", "Measurement", "Value")
_MEANT_TO_SKIP = re.compile(r"Disabled|SKIP_|Skipped")
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


# The results of the configure, build and coverage steps have the same root.
@xml_reader(lambda root, head: root == "Site" and "<Testing" in head, record_tags=("Test",), other_tags=_OTHER_TAGS)
def read_ctest(nodes: Iterable[XmlElement]) -> Iterator[ReportCase]:
    for node in nodes:
        status, test = node.get("Status").lower(), dotted_id("", node.text_at("Name").strip())
        if not status:  # An entry in the list of tests.
            continue
        results = node.first("Results") or node
        measured = {item.get("name"): item.text_at("Value").strip() for item in results.all("NamedMeasurement")}
        completion = measured.get("Completion Status", "")
        if status == "passed":
            yield ReportCase("passed", test)
        elif status != "failed" and _MEANT_TO_SKIP.match(completion):
            yield ReportCase("skipped", test)
        else:  # CTest also fails a test that it could not start.
            ending = measured.get("Exit Code", "") if status == "failed" else completion or "Not run"
            message = measured.get("Fail Reason") or ("" if ending in ("Failed", "Completed") else ending)
            yield ReportCase("failed", test, failure_of(test, message, _output(results), runner="ctest"))


def _output(results: XmlElement) -> str:
    value = results.first("Measurement", "Value")
    if not value or value.get("encoding") != "base64":
        return value.text if value else ""
    try:
        data = base64.b64decode(value.text)
        return decode(
            zlib.decompressobj(_ZLIB_OR_GZIP).decompress(data, TEXT_CHARS) if value.get("compression") else data
        )
    except (ValueError, zlib.error):
        return "The test's compressed output is damaged or too long to read"
