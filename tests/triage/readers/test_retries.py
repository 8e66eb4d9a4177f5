import json

import pytest

from state.models.reading import Tally
from tests.triage.readers.support import messages, reading

HEADER, FOOTER = "=== test session starts ===\n", "\n=== 2 passed in 0.1s ==="
RETRY_REPORT = (
    "=== the following tests were retried ===\n\ttest_a failed on attempt 1! Retrying!\n\ttest_a passed on attempt 2!"
)
FLAKY_REPORT = (
    "===Flaky Test Report===\ntest_a failed (1 runs remaining out of 2).\n"
    "test_a passed 1 out of the required 1 times. Success!\ntest_b passed 1 out of the required 1 times. Success!"
)
XCTEST = "Test Case 'A.b' started at 1\nTest Case 'A.b' {} (0.1 seconds)\n"
FAILED = "<failure message='Failed'>a_test.go:3: too late</failure>"


def go_report(*cases):
    rows = "".join(f"<testcase classname='shop' name='{name}'>{body}</testcase>" for name, body in cases)
    return f"<testsuite name='shop'>{rows}</testsuite>"


def dart_events(*events):
    test = {"type": "testStart", "test": {"id": 1, "name": "drains", "suiteID": 0}}
    opening = [{"protocolVersion": "0.1.1", "type": "start"}, {"type": "suite", "suite": {"id": 0, "path": "a.dart"}}]
    return "\n".join(map(json.dumps, [*opening, test, *events, {"type": "done", "success": True}]))


PASSED_ON_RETRY = {
    "pytest-retry": (f"{HEADER}t.py R..  [100%]\n{RETRY_REPORT}{FOOTER}", "t.py::test_a"),
    "pytest-retry -v": (f"{HEADER}t.py::A::test_a RETRY\nt.py::A::test_a PASSED{FOOTER}", "t.py::A::test_a"),
    "flaky -v": (f"{HEADER}t.py::A::test_a PASSED\n{FLAKY_REPORT}{FOOTER}", "t.py::A::test_a"),
    "pytest's XML": (
        "<testsuite name='pytest' tests='1'>" + "<testcase classname='t' name='test_a'/>" * 2 + "</testsuite>",
        "t.py::test_a",
    ),
    "gotestsum": (
        "DONE 3 tests, 2 failures in 1s\n=== Failed\n=== FAIL: shop TestA/b (0.00s)\n=== FAIL: shop TestA (0.00s)\n"
        "DONE 2 runs, 5 tests, 2 failures in 2s",
        "shop.TestA/b",
    ),
    "gotestsum's XML": (
        go_report(("TestA/b", FAILED), ("TestA", FAILED), ("TestA/b", ""), ("TestA", "")),
        "shop.TestA/b",
    ),
    "xctest": (XCTEST.format("failed") + XCTEST.format("passed") + "Test Suite 'All tests' passed", "A.b"),
    "bun": (
        "bun test v1.5.0\na.test.ts:\nerror: once\n(pass) b (attempt 2) [1ms]\n 1 pass\nRan 1 test across 1 file.",
        "a.test.ts > b",
    ),
    "deno": (
        "running 1 test from ./a.ts\nb ... retrying (attempt 1 failed)\nb ... ok (1ms)\nok | 1 passed | 0 failed",
        "./a.ts.b",
    ),
    "dart": ("00:00 +0: b\n00:00 +0: b [E]\n  once\nRetry: b\n00:00 +1: All tests passed!", "b"),
    "dart's JSON": (
        dart_events(
            {"type": "error", "testID": 1, "error": "once"},
            {"type": "print", "testID": 1, "message": "Retry: drains"},
            {"type": "testDone", "testID": 1, "result": "success"},
        ),
        "a.dart > drains",
    ),
}


@pytest.mark.parametrize(("output", "test"), PASSED_ON_RETRY.values(), ids=PASSED_ON_RETRY)
def test_a_test_that_passed_on_a_retry_is_flaky(output, test):
    result = reading(output)
    assert (result.outcome, result.flaky, result.tally.failed) == ("passed", (test,), 0)


def test_go_with_a_count_forgives_no_failure():
    result = reading(go_report(("TestA", FAILED), ("TestA", ""), ("TestB", ""), ("TestB", "")))
    assert (list(messages(result)), result.flaky) == (["shop.TestA"], ())


def test_reruns_that_were_aborted_cure_nothing():
    result = reading(
        "=== Failed\n=== FAIL: shop TestA (0.00s)\n=== FAIL: shop TestB (re-run 1) (0.00s)\n"
        "DONE 2 runs, 3 tests, 3 failures in 2s\nERROR rerun aborted because previous run had a suspected panic"
    )
    assert (list(messages(result)), result.flaky) == (["shop.TestA", "shop.TestB"], ())


def test_a_test_that_pytest_counted_twice_was_not_retried():
    result = reading("<testsuite name='pytest' tests='2'>" + "<testcase classname='t' name='a'/>" * 2 + "</testsuite>")
    assert (result.flaky, result.tally) == ((), Tally(passed=2))
