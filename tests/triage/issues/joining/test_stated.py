"""Issues that name the test or quote its error."""

import random

import pytest

from state.models.issue import Issue
from state.models.reading import Failure
from triage.issues.joining import JoinResult, Link, match_issues

NAMED = (Link(1, "names the test", names_test=True),)
PYTEST = "tests/unit/test_cache.py::TestExpiry::test_evicts_oldest[small-1]"
JAVA = "org.shop.CartTest.testEvictsOldest"
GO = "example.org/shop/cache.TestEvictsOldest/full_cache"
JEST = "src/cache.test.js > Cache > evicts the oldest entry"


def links(failure, body, title="CI is red"):
    return match_issues({"p": [failure]}, [Issue(number=1, title=title, body=body)])["p"].joined


def failing(test):
    return Failure(test=test, message="assert False")


@pytest.mark.parametrize(
    ("test", "body"),
    [
        (PYTEST, f"FAILED {PYTEST} - assert False"),
        (PYTEST, "See `TestExpiry.test_evicts_oldest`."),
        (PYTEST, "test_cache.py::test_evicts_oldest"),
        (PYTEST, "tests.unit.test_cache.TestExpiry.test_evicts_oldest"),
        (PYTEST, r"C:\src\tests\unit\test_cache.py::TestExpiry::test_evicts_oldest"),
        (PYTEST, "test_evicts_oldest no longer passes"),
        (PYTEST, "test_other PASSED\r\ntest_evicts_oldest FAILED\r\n"),
        ("tests.unit.test_cache.test_evicts_oldest", "tests/unit/test_cache.py::test_evicts_oldest"),
        ("test_evicts_oldest (tests.test_cache.Expiry.test_evicts_oldest)", "Expiry.test_evicts_oldest"),
        ("tests/test_cache.py::test_basic", "test_basic in test_cache.py"),
        ("tests/test_cache.py::test_basic", "tests/test_cache.py::test_basic"),
        (JAVA, "CartTest#testEvictsOldest"),
        (JAVA, "testEvictsOldest(org.shop.CartTest)"),
        (JAVA, "CartTest > testEvictsOldest() FAILED"),
        (JAVA, "\tat o.s.CartTest.testEvictsOldest(CartTest.java:3)"),
        ("CartTest > testEvictsOldest()", "CartTest.testEvictsOldest"),
        ("org.shop.CartTest.testEvictsOldest(int)[2]", "CartTest.testEvictsOldest"),
        (GO, "--- FAIL: TestEvictsOldest/full_cache (0.00s)"),
        (GO, "TestEvictsOldest is red"),
        ("cache::tests::evicts_oldest", "test cache::tests::evicts_oldest ... FAILED"),
        (JEST, "\u25cf Cache \u203a evicts the oldest entry"),
        (JEST, 'In the Cache suite, "evicts the oldest entry" is red'),
    ],
)
def test_any_spelling_names_the_test(test, body):
    assert links(failing(test), body) == NAMED


@pytest.mark.parametrize(
    ("test", "body"),
    [
        (PYTEST, "TestLimits::test_evicts_oldest"),
        (PYTEST, "tests/unit/test_pool.py::test_evicts_oldest"),
        (PYTEST, "tests/e2e/test_cache.py::TestExpiry::test_evicts_oldest"),
        (PYTEST, "test_evicts_oldest in test_pool.py"),
        (PYTEST, "test_evicts_oldest_first"),
        (PYTEST, "tests/test_evicts_oldest.py"),
        (PYTEST, f"{PYTEST} PASSED\ntest_other FAILED"),
        (PYTEST, "\n".join(["FAILED test_evicts_oldest", *(f"FAILED test_case_{n}" for n in range(30))])),
        (PYTEST, "<!-- Name the test, such as test_evicts_oldest -->"),
        ("tests/test_cache.py::test_basic", "test_basic is red"),
        ("tests/test_cache.py::test", "the test is red in test_cache.py"),
        (JAVA, "OrderTest.testEvictsOldest"),
        (JAVA, "org.bank.CartTest.testEvictsOldest"),
        (JAVA, "testEvictsOldest(org.shop.OrderTest)"),
        (GO, "--- FAIL: TestEvictsOldest/empty_cache (0.00s)"),
        (GO, "=== RUN   TestEvictsOldest\n--- PASS: TestEvictsOldest (0.00s)"),
        (JEST, "Cache\n  \u2713 evicts the oldest entry\n  \u2715 survives a restart"),
        (JEST, "\u25cf Pool \u203a evicts the oldest entry"),
    ],
)
def test_a_lookalike_does_not_name_the_test(test, body):
    assert links(failing(test), body) == ()


def test_a_frame_in_another_tests_report_does_not_name_the_test():
    stack = "at org.shop.CartTest.testEvictsOldest(CartTest.java:3)"
    assert links(failing(JAVA), stack, title="Flaky: BigCartTest.testCheckout") == ()


def test_a_bare_name_that_two_failing_tests_share_names_neither():
    problems = {key: [failing(f"tests/test_{key}.py::test_evicts_oldest")] for key in ("cache", "pool")}
    matches = match_issues(problems, [Issue(number=1, title="test_evicts_oldest is red")])
    assert [match.joined for match in matches.values()] == [(), ()]


def test_one_issue_may_name_several_problems_and_any_test_of_a_large_one():
    problems = {"one": [failing(JAVA)], "many": [failing(f"tests/test_io.py::test_case_{n}") for n in range(300)]}
    matches = match_issues(problems, [Issue(number=1, title="Red", body=f"{JAVA}\ntests/test_io.py::test_case_299")])
    assert [match.joined for match in matches.values()] == [NAMED, NAMED]


@pytest.mark.parametrize(
    ("message", "body"),
    [
        ("ModuleNotFoundError: No module named 'tomllib'", "I get\n> No module named\n> `tomllib`"),
        ("src/a.c:10:5: error: unknown type name 'ssize_t'", "src/a.c:14:5: error: unknown type name 'ssize_t'"),
        ("LockError: ledger shard 7 is fenced at /tmp/a1/x", "LockError: ledger shard 12 is fenced at /var/b"),
    ],
)
def test_a_distinctive_error_joins(message, body):
    (link,) = links(Failure(message=message, failure_class="build"), body)
    assert link.why.startswith("quotes the error (")
    assert not link.names_test


@pytest.mark.parametrize(
    "message",
    [
        "IndexError: list index out of range",
        "TypeError: 'NoneType' object is not subscriptable",
        "Process completed with exit code 1.",
        "java.lang.AssertionError: expected [8] but found [7]",
        "expect(received).toBe(expected) // Object.is equality",
        "panic: runtime error: invalid memory address or nil pointer dereference",
    ],
)
def test_a_stock_error_does_not_join(message):
    assert links(Failure(message=message), message) == ()


def test_the_same_error_about_something_else_does_not_join():
    assert links(Failure(message="ModuleNotFoundError: No module named 'tomllib'"), "No module named 'yaml'") == ()


def test_an_exceptions_name_is_no_error_to_quote():
    message = "org.shop.ledger.ShardException:"
    assert links(Failure(message=message), f"{message} while saving") == ()


def test_an_issue_that_quotes_the_error_yields_to_one_that_is_closer_to_the_test():
    problems = {"p": [Failure(test="shop.RefundBatchTest.testRetry", message="ledger shard is fenced")]}
    other_cause = Issue(number=1, title="Import stops", body="It says: ledger shard is fenced")
    closer = Issue(number=2, title="RefundBatch stops on retry", body="I get: ledger shard is fenced")
    match = match_issues(problems, [other_cause, closer])["p"]
    assert ([link.number for link in match.joined], match.possibly_same) == ([2], (1,))


def test_an_error_that_many_issues_quote_does_not_join():
    message = "ledger shard is fenced"
    issues = [Issue(number=n, title="Outage", body=f"Day {n}: {message}") for n in range(5)]
    problems = {"p": [Failure(message=message)]}
    assert len(match_issues(problems, issues[:2])["p"].joined) == 2
    assert match_issues(problems, issues)["p"].joined == ()


def test_nothing_to_join():
    issues = [Issue(number=1, title="")]
    assert match_issues({}, issues) == {}
    assert match_issues({"p": [failing(JAVA)]}, []) == {"p": JoinResult()}
    assert match_issues({"p": [], "q": [Failure(test="::", message="")]}, issues) == {
        "p": JoinResult(),
        "q": JoinResult(),
    }


@pytest.mark.parametrize("seed", range(20))
def test_mangled_text_gives_a_well_formed_match(seed):
    chance = random.Random(seed)
    pieces = [
        *"\"'`()[]<>./\\#:-_ \n\0\u00e9",
        "::",
        "<!--",
        "at ",
        "E  ",
        "assert ",
        " == ",
        "test_a",
        "KeyError",
        "9",
    ]

    def noise(length):
        return "".join(chance.choices(pieces, k=length))

    problems = {str(n): [Failure(test=noise(6), message=noise(20), detail=noise(300))] for n in range(10)}
    issues = [Issue(number=n, title=noise(10), body=noise(300)) for n in range(10)]
    for match in match_issues(problems, issues).values():
        numbers = [*(link.number for link in match.joined), *match.possibly_same]
        assert len(numbers) == len(set(numbers))
        assert len(match.possibly_same) <= 3
