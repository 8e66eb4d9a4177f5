import pytest

from state.models.reading import Tally
from tests.triage.readers.reports.junit_samples import FAIL, FAILURE, PASS, report
from tests.triage.readers.support import messages, reading
from triage.readers import combine


def test_every_kind_of_result():
    result = reading(
        report(
            PASS,
            FAIL,
            '<testcase classname="a" name="off"><skipped/></testcase>',
            '<testcase classname="a" name="disabled" status="notrun"/>',
            '<testcase classname="a" name="shaky"><flakyFailure message="once"/></testcase>',
            '<testcase classname="a" name="stuck"><error message="always"/><rerunError message="again"/></testcase>',
        )
    )
    assert messages(result) == {**FAILURE, "a.stuck": "always"}
    assert (result.passed, result.skipped) == (("shop.CartTest.adds",), ("a.off", "a.disabled"))
    assert result.flaky == ("a.shaky",)
    assert result.tally == Tally(passed=2, failed=2, skipped=2)
    assert result.names_every_test


@pytest.mark.parametrize(
    "content",
    [
        report(FAIL, encoding="ISO-8859-1").encode("latin-1"),
        report(FAIL, encoding="mac-roman").encode("mac-roman"),
        report(FAIL, encoding="UTF-16").encode("utf-16"),
        report(FAIL, encoding="UTF-16"),
        report(FAIL, encoding="no-such"),
        report(FAIL, encoding="zlib"),
        "\ufeff\n" + report(FAIL).replace("\n", "\r\n"),
        report(FAIL.replace(">Mismatch", ">\x1b[31mMismatch&#27;[0m")),
        "> shop@1.0.0 test\nwarning: a < b\n" + report(FAIL),
        report(FAIL).replace("\n", '\n<!DOCTYPE testsuite SYSTEM "absent.dtd">', 1),
        report(FAIL.replace(">Mismatch", ">&#0;&#x1F;Mismatch")),
        report() + "\n" + report(FAIL),
        f'<!-- new --><testsuites xmlns="urn:x"><testsuite><testsuite>{FAIL}</testsuite></testsuite></testsuites>',
    ],
)
def test_every_form_reads_like_the_clean_report(content):
    assert reading(content) == reading(report(FAIL))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-40],
        lambda text: text.replace("totals(", "<init> & a < b("),
        lambda text: text.replace('name="adds"', 'name="adds "one" <item>"'),
        lambda text: text + "\nBUILD FAILED",
        lambda text: text + text[:60],
    ],
)
def test_failures_are_recovered_from_damage(damage):
    result = reading(damage(report(PASS, FAIL)))
    assert messages(result) == FAILURE
    assert "malformed" in result.notices[0]
    assert (result.tally, result.names_every_test) == (None, False)


def test_a_report_cut_anywhere_never_passes():
    whole = report(PASS, PASS)
    assert reading(whole).outcome == "passed"
    assert {reading(whole[:end]).outcome for end in range(5, len(whole))} == {"unreadable"}


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "private").write_text("kept private")
    doctype = f'<!DOCTYPE testsuite [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    result = reading(f'{doctype}<testsuite><testcase name="t"><failure>&x;</failure></testcase></testsuite>')
    assert messages(result) == {"t": "&x;"}
    assert "entities" in result.notices[0]


def test_failures_outside_any_case():
    assert messages(reading(report('<error message="no database"/>', PASS))) == {None: "no database"}
    assert reading(f'<testsuite name="s" failures="2">{PASS}</testsuite>').outcome == "failed"


def test_pytest_is_known_by_its_shape():
    case = '<testcase classname="tests.test_a.TestB" name="test_c[1.5]"/>'
    assert reading(report(case)).passed == ("tests/test_a.py::TestB::test_c[1.5]",)
    java = '<testcase classname="org.test.CartTest" name="testAdds"/>'
    assert reading(report(java)).passed == ("org.test.CartTest.testAdds",)


def test_a_green_report_of_a_red_job():
    result = reading(report(PASS), known_red=True)
    assert (result.outcome, list(messages(result)), result.passed) == ("failed", [None], ("shop.CartTest.adds",))
    assert result.excerpt


def test_combining():
    green, red, empty, ruined = (reading(text) for text in (report(PASS), report(FAIL), report(), "<testsuite"))
    assert combine([green, empty]).outcome == "passed"
    assert combine([green, ruined]).outcome == "unreadable"
    assert combine([]).outcome == empty.outcome == "unknown"
    assert combine([green, red]) == reading(report(PASS, FAIL))
    partial = combine([red, ruined, red])
    assert (partial.outcome, len(partial.failures), partial.tally) == ("failed", 1, None)
    assert partial.notices == ruined.notices
