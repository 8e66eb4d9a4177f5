import json

import pytest

from tests.triage.readers.support import messages, reading

FILE = "src/cart.test.js"
TEST = f"{FILE} > cart > totals up"


def test_the_logs():
    jest = f"FAIL {FILE}\n  ● cart › totals up\n\n    wanted 2\n"
    vitest = f"⎯⎯ Failed Tests 1 ⎯⎯\n FAIL  {TEST}\nwanted 2\n"
    assert list(messages(reading(jest))) == list(messages(reading(vitest))) == [TEST]


@pytest.mark.parametrize("root", ["/home/runner/work/lib/lib/", "D:\\a\\shop\\shop\\", "/usr/src/app/", ""])
def test_the_json_report(root):
    case = {"ancestorTitles": ["cart"], "title": "totals up", "fullName": "cart totals up", "status": "failed"}
    report = {"numTotalTests": 1, "testResults": [{"name": root + FILE, "assertionResults": [case]}]}
    assert list(messages(reading(json.dumps(report)))) == [TEST]


@pytest.mark.parametrize(
    ("runner", "suite", "attributes"),
    [
        ("vitest", FILE, f'classname="{FILE}" name="cart &gt; totals up"'),
        ("jest", FILE, 'classname="cart" name="totals up"'),
        ("jest", "cart", f'classname="cart totals up" name="cart totals up" file="{FILE}"'),
    ],
)
def test_junit(runner, suite, attributes):
    case = f"<testcase {attributes}><failure>wanted 2</failure></testcase>"
    report = f'<testsuites name="{runner} tests"><testsuite name="{suite}">{case}</testsuite></testsuites>'
    assert list(messages(reading(report))) == [TEST]
