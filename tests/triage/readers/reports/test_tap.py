import io

import pytest

from tests.triage.readers.reports.samples import TAP
from tests.triage.readers.support import actions_log, messages, reading, step
from triage.readers.preprocessing.document import Document
from triage.readers.reports.tap import read_tap


def in_a_log(text):
    return reading(actions_log(step("npm test", text, failed=True)))


@pytest.mark.parametrize(
    ("text", "failures"),
    [
        ("1..2\nok\nnot ok\n# wanted 2\n", {"test 2": "wanted 2"}),
        ("1..1\nnot ok - adds\n", {"adds": "adds"}),
        ("TAP version 13\n1..3\nok 1\nBail out! no database\n", {None: "Bail out! no database"}),
        ("1..1\nnot ok 1 - issue \\# 2\n", {"issue # 2": "issue # 2"}),
        ("1..1\nnot ok 1 adds\n# (in test file a.bats, line 3)\n#   `false' failed\n", {"adds": "`false' failed"}),
        ("TAP version 13\n# Subtest: cart\n    # Subtest: adds\n    not ok 1 - adds\n", {"cart > adds": "cart > adds"}),
        ("1..1\nnot ok 1 b\n1..1\nnot ok 1 b\n", {"b": "b"}),
        ("1..1\nok 1 a\n1..1\nnot ok 1 b in 12ms\n", {"b": "b"}),
        ("ok 1 a\n1..1\nnot ok 1 b\n1..1\n", {"b": "b"}),
        ("> shop@1 test\n\nTAP version 13\nnot ok 1 - b\n1..1\n", {"b": "b"}),
        ("1..1\nnot ok 1 - a.js # time=3ms {\n    1..1\n    not ok 1 - b\n}\n", {"a.js > b": "b"}),
        ("    not ok 1 - b\n    1..1\nnot ok 1 - a # TODO\n1..1\nBail out!\n", {None: "Bail out!"}),
        (
            "TAP version 13\n# cart\nok 1 equal\nnot ok 2 equal\n  ---\n  expected: 2\n  actual: 1\n  ...\n1..2\n",
            {"cart > equal (2)": "expected 2, got 1"},
        ),
        (
            "    not ok 1 - b\n      ---\n      failureType: 'cancelledByParent'\n      ...\n"
            "not ok 1 - a\n  ---\n  error: 'no database'\n  ...\n1..1\n",
            {"a > b": "no database"},
        ),
    ],
)
def test_a_report_and_a_log_show_the_same_failures(text, failures):
    report, log = reading(text), in_a_log(text)
    assert messages(report) == messages(log) == failures
    assert (report.passed, report.skipped, report.tally) == (log.passed, log.skipped, log.tally)


def test_an_unmet_plan_fails_a_report_but_a_log_shows_why():
    text = "TAP version 13\n1..3\nok 1\n"
    assert messages(reading(text)) == {None: "The plan was for 3 tests, but 1 ran"}
    log = in_a_log(text + "FATAL ERROR: JavaScript heap out of memory")
    assert (log.failure_class, log.tally) == ("infra", None)


def test_prose_in_a_log_is_no_test():
    assert list(messages(in_a_log("not ok to deploy on a Friday"))) == [None]


def test_what_another_tool_prints_next_is_not_the_tests_error():
    assert messages(in_a_log("1..1\nnot ok 1 adds\nuploading\n  Error: no token\n# retry")) == {"adds": "adds"}


@pytest.mark.parametrize(
    "points",
    ["".join(" " * depth + "not ok\n" for depth in range(1200, 0, -1)), "    not ok - a {\n  not ok - b\n"],
    ids=["deep", "unclosed brace"],
)
def test_wild_nesting_still_fails(points):
    assert reading(f"1..1\n{points}not ok - top\n").failures[0].test.startswith("top > ")


def test_only_a_plan_that_is_met_passes():
    assert reading("ok 1\nnot ok 2 # skip no network\n1..2\n").outcome == "passed"
    assert reading("ok 1\nok 2\n").outcome == "unreadable"


@pytest.mark.parametrize(
    "log",
    [
        actions_log(step("npm test", TAP, failed=True)),
        "\n".join(step("npm test", TAP, failed=True)),
        "ok  \tex.org/cart\t0.1s\nok  \tex.org/db\t0.2s\n",
        "1..1\nok 1\ncart.c:3:1: error: expected ';'\n",
        "compiling\n" * 50 + TAP,
    ],
)
def test_a_log_is_not_a_report(log):
    assert read_tap(Document(io.BytesIO(log.encode()))) is None
