"""One small report in each format, with the failures that it holds."""

import base64
import json
import zlib


def json_lines(*events):
    return "".join((event if isinstance(event, str) else json.dumps(event)) + "\n" for event in events)


def go(action, test=None, output=None, package="ex.org/cart", **more):
    fields = {"Action": action, "Package": package, "Test": test, "Output": output, **more}
    return {key: value for key, value in fields.items() if value}


JUNIT = """<testsuite name="s"><testcase classname="Cart" name="adds"/>
<testcase classname="Cart" name="totals"><failure message="wanted 2"/></testcase></testsuite>"""

TRX = """<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testId="1" testName="Shop.Cart.Adds" outcome="Passed"/>
<UnitTestResult testId="2" testName="Totals" outcome="Failed"><InnerResults>
  <UnitTestResult testId="2" testName="Totals (1)" outcome="Passed"/>
  <UnitTestResult testId="2" testName="Totals (2)" outcome="Failed"><Output><ErrorInfo>
    <Message>wanted 2</Message><StackTrace>at Shop.Cart.Totals()</StackTrace></ErrorInfo></Output></UnitTestResult>
</InnerResults></UnitTestResult>
<UnitTestResult testId="1" testName="Slow" outcome="Timeout"/>
<UnitTestResult testId="1" testName="Off" outcome="NotExecuted"/>
</Results><TestDefinitions>
<UnitTest id="1"><TestMethod className="Shop.Cart"/></UnitTest>
<UnitTest id="2"><TestMethod className="Shop.Cart, Shop, Version=1.0"/></UnitTest>
</TestDefinitions><ResultSummary outcome="Failed"/></TestRun>"""

NUNIT_2 = """<test-results><test-suite name="Cart" result="Failure"><results>
<test-case name="Shop.Cart.Adds" executed="True" success="True"/>
<test-case name="Shop.Cart.Totals" result="Error"><failure><message><![CDATA[wanted 2]]></message></failure></test-case>
<test-case name="Shop.Cart.Off" result="Inconclusive" success="False"/>
</results></test-suite></test-results>"""

NUNIT_3 = """<test-run result="Failed"><test-suite name="Cart" result="Failed" site="Child">
<failure><message>One or more child tests had errors</message></failure>
<test-case name="Adds" fullname="Shop.Cart.Adds" result="Passed"/>
<test-case name="Totals" fullname="Shop.Cart.Totals" result="Failed"><failure><message>wanted 2</message></failure>
</test-case><test-case name="Off" fullname="Shop.Cart.Off" result="Skipped"/></test-suite>
<test-suite name="Db" result="Failed" site="TearDown"><failure><message>still open</message></failure></test-suite>
</test-run>"""

XUNIT = """<assemblies><assembly><errors/><collection>
<test name="Shop.Cart.Adds" type="Shop.Cart" result="Pass"/><test name="Off" type="Shop.Cart" result="Skip"/>
<test name="Shop.Cart.Totals(n: 2)" type="Shop.Cart" result="Fail"><failure><message>wanted 2</message></failure></test>
</collection></assembly><assembly><errors><error type="fatal"><failure><message>host died</message></failure></error>
</errors></assembly></assemblies>"""

TESTNG = """<testng-results><suite><test><class name="shop.Cart">
<test-method name="setUp" status="PASS" is-config="true"/><test-method name="adds" status="PASS"/>
<test-method name="shaky" status="PASS"/><test-method name="shaky" status="SKIP" retried="true"/>
<test-method name="totals" status="FAIL"><exception class="Mismatch"><message>wanted 2</message></exception>
</test-method><test-method name="off" status="SKIP"/></class></test></suite></testng-results>"""

_PACKED = base64.b64encode(zlib.compress(b"starting\nerror: wanted 2\n")).decode()
_NOT_RUN = """<Test Status="notrun"><Name>{}</Name><Results>
<NamedMeasurement name="Completion Status"><Value>{}</Value></NamedMeasurement></Results></Test>"""
CTEST = f"""<Site><Testing><TestList><Test>./adds</Test></TestList><Test Status="passed"><Name>adds</Name></Test>
<Test Status="failed"><Name>totals</Name><Results><Measurement>
<Value encoding="base64" compression="gzip">{_PACKED}</Value></Measurement></Results></Test>
{_NOT_RUN.format("off", "Disabled")}{_NOT_RUN.format("lost", "Unable to find executable")}</Testing></Site>"""

GO = json_lines(
    "go: downloading ex.org/money v1.0.0",
    go("pass", "TestAdds"),
    go("skip", "TestOff"),
    go("output", "TestTotals/two", "    cart_test.go:8: filling\n"),
    go("output", "TestTotals/two", "    cart_test.go:9: wanted 2\n"),
    go("fail", "TestTotals/two"),
    go("fail", "TestTotals"),
    go("fail"),
)

TAP = """TAP version 14
ok 1 - adds
# Subtest: cart
    not ok 1 - totals \\# 2
      ---
      message: |-
        wanted 2
        not ok 9 - quoted
      ...
    1..1
not ok 2 - cart
not ok 3 - off # TODO later
1..3
"""

_JEST_RESULTS = [
    {"fullName": "cart adds", "status": "passed"},
    {"fullName": "cart off", "status": "pending"},
    {"fullName": "cart totals", "status": "failed", "failureMessages": ["\x1b[31mwanted 2\x1b[0m\n  at a.js:1"]},
]
_JEST_FILES = [
    {"name": "a.js", "status": "failed", "assertionResults": _JEST_RESULTS},
    {"name": "b.js", "status": "failed", "message": "  ● Test suite failed to run\n\n    no module"},
]
JEST = json.dumps({"numTotalTests": 3, "numRuntimeErrorTestSuites": 1, "testResults": _JEST_FILES})

MOCHA = json.dumps(
    {
        "stats": {"passes": 1, "failures": 1},
        "pending": [{"fullTitle": "cart off"}],
        "failures": [{"fullTitle": "cart totals", "err": {"message": "wanted 2"}}],
        "passes": [{"fullTitle": "cart adds"}],
    },
    indent=2,
)

LIBTEST = json_lines(
    {"type": "suite", "event": "started"},
    {"type": "test", "name": "adds", "event": "ok"},
    {"type": "test", "name": "off", "event": "ignored"},
    {"type": "test", "name": "totals", "event": "failed", "stdout": "thread 't' panicked at a.rs:1:2:\nwanted 2\n"},
    {"type": "suite", "event": "failed"},
)

REPORTS = {
    "trx": (TRX, {"Shop.Cart.Totals (2)": "wanted 2", "Shop.Cart.Slow": "timeout"}),
    "nunit 2": (NUNIT_2, {"Shop.Cart.Totals": "wanted 2"}),
    "nunit 3": (NUNIT_3, {"Shop.Cart.Totals": "wanted 2", None: "still open"}),
    "xunit": (XUNIT, {"Shop.Cart.Totals(n: 2)": "wanted 2", None: "host died"}),
    "testng": (TESTNG, {"shop.Cart.totals": "Mismatch: wanted 2"}),
    "ctest": (CTEST, {"totals": "error: wanted 2", "lost": "Unable to find executable"}),
    "go": (GO, {"ex.org/cart.TestTotals/two": "cart_test.go:9: wanted 2"}),
    "tap": (TAP, {"cart > totals # 2": "wanted 2"}),
    "jest": (JEST, {"cart totals": "wanted 2", "b.js": "no module"}),
    "mocha": (MOCHA, {"cart totals": "wanted 2"}),
    "libtest": (LIBTEST, {"totals": "wanted 2"}),
}
