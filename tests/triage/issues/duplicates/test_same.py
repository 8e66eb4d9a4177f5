"""Merging issues on hard evidence."""

import random

import pytest

from state.models.issue import Issue
from triage.issues.duplicates import Duplicate, same_issues

PYTHON = """Traceback (most recent call last):
  File "{home}/shop/cli.py", line {line}, in export_orders
    rows = read_ledger(path)
  File "{home}/shop/ledger.py", line {line}, in {function}
    return entry[key]
{error}"""
JAVA = """java.lang.NullPointerException
\tat java.util.Objects.requireNonNull(Objects.java:{line})
\tat shop.Ledger.{function}(Ledger.java:{line})
\tat shop.Orders.export(Orders.java:{line})
\tat shop.Cli.dispatch(Cli.java:{line})"""
NODE = """TypeError: Cannot read properties of undefined (reading 'currency')
    at {function} ({home}/shop/ledger.js:{line}:5)
    at exportOrders ({home}/shop/cli.js:{line}:9)"""
RUST = "thread 'main' panicked at {home}/src/{function}.rs:{line}:5:\njournal checksum differs from its header"


def merges(*texts):
    issues = [
        Issue(number=number, title=text.partition(" | ")[0], body=text.partition(" | ")[2])
        for number, text in enumerate(texts, 1)
    ]
    return {same.number: same.original for same in same_issues(issues)}


def crash(trace, title="Export crashes", home="/home/a", line=10, function="balance", error="KeyError: 'currency'"):
    return f"{title} | ```\n{trace.format(home=home, line=line, function=function, error=error)}\n```"


@pytest.mark.parametrize(
    "text",
    [
        "Slugs (duplicate of #1)",
        "Slugs | Duplicate of #1",
        "Slugs | It ends badly. This is a duplicate of #1.",
        "Slugs | Looks odd.\r\n\r\n**Edit:** dupe of #1, sorry",
        "Slugs | Duplicate of #1 I filed it twice",
        "Slugs | Sorry, this is a duplicate of #1",
        "Slugs | Same thing on Windows, duplicate of #1.",
    ],
)
def test_a_plain_statement_merges(text):
    assert merges("Hyphen", text) == {2: 1}


@pytest.mark.parametrize(
    "body",
    [
        "This is not a duplicate of #1.",
        "This isn't a duplicate of #1",
        "Possible duplicate of #1",
        "Maybe, duplicate of #1",
        "If it is the parser, this is a duplicate of #1",
        "Duplicate of #1?",
        "Is this a duplicate of #1",
        "Duplicate of #1, I think",
        "Duplicate of #1 but for the other parser",
        "#7 is a duplicate of #1.",
        "Mine was closed as a duplicate of #1.",
        "> Duplicate of #1",
        'The bot said "Closing. Duplicate of #1."',
        "```\nDuplicate of #1\n```",
        "Log:\n\n    Duplicate of #1",
        "<!-- Duplicate of #1 -->",
        "- [ ] Duplicate of #1",
        "Duplicate of other/repo#1",
        "Duplicate of #2",
        "Duplicate of #12",
    ],
)
def test_anything_less_does_not(body):
    assert merges("Hyphen", f"Slugs | {body}") == {}


def test_a_writers_mark_outranks_the_text():
    issues = [Issue(number=n, title="Slugs") for n in (1, 2)]
    marked = Issue(number=3, title="Slugs", body="Duplicate of #1", duplicate_of=2)
    assert same_issues([*issues, marked]) == [Duplicate(3, 2, "is marked as a duplicate")]


def test_a_cycle_ends_at_its_oldest_issue():
    assert merges("Duplicate of #3", "Duplicate of #1", "Duplicate of #2") == {2: 1, 3: 1}


@pytest.mark.parametrize("seed", range(10))
def test_any_marks_resolve_to_originals(seed):
    chance = random.Random(seed)
    issues = [Issue(number=n, title="Slugs", duplicate_of=chance.randint(1, 40)) for n in range(1, 31)]
    found = same_issues(issues)
    originals = {same.number: same.original for same in found}
    assert originals
    assert originals.keys().isdisjoint(originals.values())
    for issue in issues:
        if issue.duplicate_of <= 30:
            assert originals.get(issue.number, issue.number) == originals.get(issue.duplicate_of, issue.duplicate_of)
    assert same_issues(chance.sample(issues, 30)) == found


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("test_trailing_hyphen fails", "Flaky: tests/test_slug.py::test_trailing_hyphen"),
        ("CartTest.testTotal is flaky", "Failure in shop.CartTest#testTotal"),
        ("TestJoinPath is flaky", "CI is red | --- FAIL: TestJoinPath (0.00s)"),
        ("test_trailing_hyphen fails", "Slug test fails | FAILED tests/test_slug.py::test_trailing_hyphen - assert"),
        ("test_trailing_hyphen fails", "slugify leaves a hyphen | `test_trailing_hyphen` fails on main."),
    ],
)
def test_the_same_failing_test_merges(one, other):
    assert merges(one, other) == {2: 1}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CartTest.testTotal fails", "InvoiceTest.testTotal fails"),
        ("api/test_io.py::test_utf8_header fails", "web/test_io.py::test_utf8_header fails"),
        ("test_create fails", "test_create is flaky"),
        ("test_trailing_hyphen fails", "Rename test_trailing_hyphen"),
        ("test_trailing_hyphen fails", "test_trailing_hyphen and test_port_is_int fail"),
        ("test_trailing_hyphen fails", "CI is red | test_trailing_hyphen fails\ntest_port_is_int fails"),
        ("test_trailing_hyphen fails", "Add colour to the output | FAILED test_slug.py::test_trailing_hyphen"),
        ("test_trailing_hyphen fails", "Upload is broken | Unrelated: test_trailing_hyphen fails too."),
        ("test_failed_upload_retries fails", "Speed up test_failed_upload_retries"),
        ("TestJoinPath/empty fails", "TestJoinPath/rooted fails"),
        ("TestLedgerExport fails | mvn verify", "TestLedgerExport fails on JDK 21"),
    ],
)
def test_other_talk_of_tests_does_not(one, other):
    assert merges(one, other) == {}


@pytest.mark.parametrize("trace", [PYTHON, JAVA, NODE, RUST])
def test_a_trace_merges_across_machines_but_not_across_functions(trace):
    elsewhere = crash(trace, title="Nightly job dies", home="/srv/b", line=99)
    assert merges(crash(trace), elsewhere, crash(trace, function="refund")) == {2: 1}


def test_a_trace_in_an_installed_package_merges():
    homes = ["/usr/lib/python3.12/site-packages", "C:\\env\\Lib\\site-packages"]
    assert merges(*(crash(PYTHON, home=home) for home in homes)) == {2: 1}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("KeyError: 'currency'", "KeyError: 'amount'"),
        ("KeyError: 'currency'", "ValueError: 'currency'"),
        ("HTTPError: status 404", "HTTPError: status 500"),
        ("FileNotFoundError: '/etc/shop/rates.csv'", "FileNotFoundError: '/etc/shop/taxes.csv'"),
        ("AssertionError: assert 1 == 2",) * 2,
        ("TimeoutError: timed out",) * 2,
    ],
)
def test_another_error_or_a_stock_one_does_not_merge(one, other):
    assert merges(crash(PYTHON, error=one), crash(PYTHON, error=other)) == {}


def test_a_trace_that_only_illustrates_does_not_merge():
    assert merges(crash(PYTHON), crash(PYTHON, title="Colour in the terminal output")) == {}
