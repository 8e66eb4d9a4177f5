"""The report formats. The first that recognises a file reads it."""

from state.models.reading import Reading
from triage.readers.preprocessing.document import Document
from triage.readers.protocols import ReportReader
from triage.readers.reports import (
    ctest,
    dart_json,
    go_json,
    javascript_json,
    junit,
    libtest_json,
    nunit,
    tap,
    testng,
    trx,
    xunit,
)

# JUnit is known under any root, so it follows the other XML. TAP allows any line, so it is last.
REPORT_READERS: tuple[ReportReader, ...] = (
    trx.read_trx,
    nunit.read_nunit,
    xunit.read_xunit,
    testng.read_testng,
    ctest.read_ctest,
    junit.read_junit,
    go_json.read_go_json,
    dart_json.read_dart_json,
    libtest_json.read_libtest_json,
    javascript_json.read_javascript_json,
    tap.read_tap,
)


def read_report(document: Document) -> Reading | None:
    return next((reading for reader in REPORT_READERS if (reading := reader(document))), None)
