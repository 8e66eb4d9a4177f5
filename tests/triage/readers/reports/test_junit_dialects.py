import pytest

from tests.triage.readers.support import messages, reading


def case(name, inside="", owner="shop.CartTest"):
    return f'<testcase classname="{owner}" name="{name}">{inside}</testcase>'


def suite(*cases, name="shop.CartTest"):
    return f'<testsuite name="{name}" failures="1">{"".join(cases)}</testsuite>'


RED = '<failure message="wanted 2"/>'


def test_a_gradle_retry_that_passes_is_flaky():
    result = reading(suite(case("totals", RED), case("adds"), case("totals", RED), case("totals")))
    assert (result.outcome, result.flaky) == ("passed", ("shop.CartTest.totals",))


@pytest.mark.parametrize(
    "report",
    [
        suite(case("totals"), case("totals", RED)),
        suite(case("[1] 5", RED), case("[1] 5")),
        suite(case("totals", RED), case("totals"), name="cart.test.js"),
        f'<testsuites name="jest tests">{suite(case("totals", RED), case("totals"))}</testsuites>',
        f"<testsuites>{suite(case('totals', RED))}{suite(case('totals'))}</testsuites>",
    ],
)
def test_a_namesake_that_passes_hides_no_failure(report):
    assert list(messages(reading(report)).values()) == ["wanted 2"]


@pytest.mark.parametrize("skip", ['<skipped type="todo"/>', '<skipped message="TEST_CASE tagged with !mayfail"/>'])
def test_a_test_that_may_fail_is_skipped(skip):
    result = reading(suite(case("later", skip + RED)))
    assert (result.outcome, result.skipped) == ("passed", ("shop.CartTest.later",))


def test_go_subtests_and_builds():
    body = '<failure message="Failed">=== RUN   TestTotals/two\n    cart_test.go:9: wanted 2</failure>'
    build = '<error message="Build error">db.go:3:1: undefined: open</error>'
    cases = case("TestTotals", RED, "cart"), case("TestTotals/two", body, "cart"), case("[build failed]", build, "db")
    result = reading(suite(*cases, name="ex.org/cart"))
    assert messages(result) == {
        "ex.org/cart.TestTotals/two": "cart_test.go:9: wanted 2",
        None: "db.go:3:1: undefined: open",
    }
    assert {failure.test: failure.failure_class for failure in result.failures}[None] == "build"


def test_node_names_a_test_by_its_suites():
    report = suite(suite(case("totals", RED, "test"), name="inner"), name="cart")
    assert messages(reading(report)) == {"cart > inner > totals": "wanted 2"}


def test_a_cut_case_is_not_counted_as_passed():
    assert reading(suite(case("totals", RED), case("adds", RED))[:-60]).passed == ()
