"""The report formats. The first that recognises a file reads it."""

from state.models.reading import Reading
from triage.readers.preprocessing.document import Document
from triage.readers.protocols import ReportReader
from triage.readers.reports.ctest import read_ctest
from triage.readers.reports.go_json import read_go_json
from triage.readers.reports.javascript_json import read_javascript_json
from triage.readers.reports.junit import read_junit
from triage.readers.reports.libtest_json import read_libtest_json
from triage.readers.reports.nunit import read_nunit
from triage.readers.reports.tap import read_tap
from triage.readers.reports.testng import read_testng
from triage.readers.reports.trx import read_trx
from triage.readers.reports.xunit import read_xunit

# JUnit is known under any root, so it follows the other XML. TAP allows any line, so it is last.
REPORT_READERS: tuple[ReportReader, ...] = (
    read_trx,
    read_nunit,
    read_xunit,
    read_testng,
    read_ctest,
    read_junit,
    read_go_json,
    read_libtest_json,
    read_javascript_json,
    read_tap,
)


def read_report(document: Document) -> Reading | None:
    return next((reading for reader in REPORT_READERS if (reading := reader(document))), None)
