"""Whether what fails here is what failed in CI."""

import io
from dataclasses import replace

import pytest

from lanes.checkout import SuiteResult
from lanes.verifier.missing_needs import missing_need
from lanes.verifier.same_failure import CiFailure
from state.models.reading import Failure, Reading
from triage import readers

TEST = "tests/test_cart.py::test_total"


def with_tests(*failures):
    outcomes = {failure.test: "failed" for failure in failures}
    return SuiteResult("check", 1, False, True, None, outcomes, Reading(outcome="failed", failures=failures))


def read(output):
    return readers.read(io.BytesIO(output.encode()), known_red=True)


def printing(output):
    return SuiteResult("check", 1, False, True, None, {}, read(output), output=output)


def compare(in_ci, here, ci_test=TEST, **options):
    run = with_tests(Failure(test=TEST, message=here))
    return CiFailure((Failure(test=ci_test, message=in_ci),), **options).match(run, [ci_test])


@pytest.mark.parametrize(
    ("in_ci", "here"),
    [
        ("assert 22 == 42", "AssertionError: assert {'b', 'a'} == {'a'}"),
        ("\x1b[31mKeyError\x1b[0m: 'price'", "KeyError: 'price'"),
        ("ValueError: the cart has no pri...", "ValueError: the cart has no price for tea"),
        ("TypeErr...", "TypeError: unsupported operand"),
        ("the cart has no price", "java.lang.IllegalStateException: the cart has no price"),
        ("shop.errors.CartError: empty", "CartError: empty"),
        (
            "TypeError: <Cart at 0x7f3a10> at 2026-01-02 03:04:05",
            "TypeError: <Cart at 0x55d0e8> at 2026-12-30 11:00:09",
        ),
        ("OSError: bad file '/home/runner/work/a/a/data/x.csv'", "OSError: bad file '/tmp/d-x1/tree/a/data/x.csv'"),
        (r"OSError: cannot parse D:\a\shop\shop\x.csv", "OSError: cannot parse /srv/shop/x.csv"),
        ("NameError: name 'totl' is not defined", "NameError: name 'totl' is not defined. Did you mean: 'total'?"),
        ("KeyError: 'user-8f3a9x2'", "KeyError: 'user-1k77b0z'"),
        ("ModuleNotFoundError: No module named 'cgi'", "ModuleNotFoundError: No module named 'cgi'"),
        ("cart_test.go:12: got 22, want 42", "cart_test.go:14: got 21, want 42"),
        ("Error: expect(received).toBe(expected)", "expect(received).toBe(expected) // Object.is equality"),
        ("AssertionError [ERR_ASSERTION]: 1 == 2", "Expected values to be strictly equal"),
        ("cart > adds timed out after 50 ms", 'Error: thrown: "Exceeded timeout of 50 ms for a test.'),
        ("cart > adds timed out after 50ms", "Error: STACK_TRACE_ERROR"),
        ("TestTotal failed", "cart_test.go:12: got 22, want 42"),
        ("Failed, with no error shown", "ZeroDivisionError: division by zero"),
    ],
)
def test_one_error_in_two_wordings_is_the_same(in_ci, here):
    assert compare(in_ci, here).result == "same"


@pytest.mark.parametrize(
    ("in_ci", "here"),
    [
        ("assert 22 == 42", "ImportError: cannot import name 'VERSION' from 'shop'"),
        ("assert 22 == 42", "SyntaxError: unexpected indent"),
        ("assert 22 == 42", "Failed: Timeout >30.0s"),
        ("ValueError: no price", "TypeError: no price"),
        ("ValueError: the cart has no price", "ValueError: unknown locale"),
        ("KeyError: 'price'", "KeyError: 'name'"),
        ("AttributeError: 'Cart' object has no attribute 'a'", "AttributeError: 'Cart' object has no attribute 'b'"),
        ("ModuleNotFoundError: No module named 'cgi'", "ModuleNotFoundError: No module named 'yaml'"),
        ("cart_test.go:12: got 22, want 42", "cart_test.go:9: unexpected error: dial tcp: connection refused"),
        ("cart_test.go:12: got 22, want 42", "panic: runtime error: index out of range"),
        ("Failed, with no error shown", "ModuleNotFoundError: No module named 'yaml'"),
    ],
)
def test_another_kind_of_error_differs_and_both_are_shown(in_ci, here):
    match = compare(in_ci, here)
    assert (match.result, match.detail.own_words) == ("differs", "Fails differently here: …")
    assert in_ci in match.detail and here in match.detail


def test_a_report_spells_the_test_in_its_own_way():
    assert compare("KeyError: 'a'", "KeyError: 'a'", "tests.test_cart.test_total[tea]").result == "same"


@pytest.mark.parametrize(("test", "case"), [(TEST, "[{}]"), ("shop.TestTotal", "/{}")])
def test_another_case_stands_for_cis_only_if_that_one_did_not_pass_here(test, case):
    in_ci, here = (Failure(test=test + case.format(name), message="assert 1 == 2") for name in ("tea", "milk"))
    run = with_tests(here)
    assert CiFailure((in_ci,)).match(run, [test]).result == "same"
    run = replace(run, outcomes=run.outcomes | {in_ci.test: "passed"})
    match = CiFailure((in_ci,)).match(run, [test])
    assert (match.result, f"{in_ci.test} passes" in match.detail) == ("differs", True)
    assert CiFailure((in_ci, here)).match(run, [test]).result == "same"


def test_another_assertion_of_the_same_test_differs():
    def failing_at(statement):
        return Failure(test=TEST, message="assert 1 == 2", detail=f"    def test_total():\n>       {statement}\nE  x")

    in_ci = CiFailure((failing_at("assert total == 42"),))
    assert in_ci.match(with_tests(failing_at("assert total == 42"))).result == "same"
    assert in_ci.match(with_tests(failing_at("assert reply.status == 200"))).result == "differs"


RUFF = "shop/cart.py:1:8: F401 [*] `os` imported but unused\nFound 1 error.\n"
MYPY = 'shop/cart.py:4: error: Name "totl" is not defined  [name-defined]\nFound 1 error in 1 file\n'
HOOK = "{0}.....................Failed\n- hook id: {0}\n{1}\n\n{2}"
SILENT = "##[group]Run ./check.sh\n./check.sh\n##[endgroup]\n{}##[error]Process completed with exit code 1.\n"


@pytest.mark.parametrize(
    ("in_ci", "here", "result"),
    [
        (RUFF, "F401 [*] `os` imported but unused\n --> shop/cart.py:3:8\n  |\n\nFound 1 error.\n", "same"),
        (RUFF, RUFF.replace("`os`", "`re`"), "differs"),
        (RUFF, RUFF.replace("cart.py", "till.py"), "differs"),
        (RUFF, "".join(RUFF.replace("`os`", f"`m{n}`") for n in range(30)) + RUFF, "same"),
        (MYPY, HOOK.format("mypy", "- exit code: 1", MYPY), "same"),
        (MYPY, MYPY + "make: *** [Makefile:2: types] Error 1\n", "same"),
        (MYPY, 'shop/cart.py:1: error: Library stubs not installed for "yaml"  [import-untyped]\n', "differs"),
        (MYPY, "", "differs"),
        (HOOK.format("black", "- files were modified", "reformatted a.py\n"), "would reformat a.py\n", "same"),
        ("would reformat a.py\n", "would reformat b.py\n", "differs"),
        (SILENT.format("docs/api.md\n"), "docs/api.md\n", "same"),
        (SILENT.format("docs/api.md\n"), "docs/cli.md\n", "unknown"),
        (SILENT.format(""), "", "same"),
        (SILENT.format(""), "ValueError: unknown locale\n", "differs"),
    ],
)
def test_a_failure_with_no_test_is_compared_by_its_error(in_ci, here, result):
    assert CiFailure(read(in_ci).failures, is_ci_command=True).match(printing(here)).result == result


def test_what_ci_did_not_show_counts_only_for_the_jobs_own_check():
    no_log, silent = (Failure(message="lint is red, with no log"),), read(SILENT.format("")).failures
    assert CiFailure(no_log).match(printing(RUFF)).result == "differs"
    assert CiFailure(silent).match(printing("")).result == "differs"
    assert CiFailure(no_log, is_ci_command=True).match(printing(RUFF)).result == "unknown"
    assert CiFailure(no_log, is_ci_command=True).match(printing("Error: Cannot find module 'x'")).result == "differs"


def test_a_configured_check_may_be_silent_but_may_not_show_another_error():
    in_ci = CiFailure(read(MYPY).failures, is_configured_check=True)
    assert [in_ci.match(printing(output)).result for output in ("", RUFF)] == ["same", "differs"]


@pytest.mark.parametrize(
    ("message", "need"),
    [
        ('OperationalError: connection to server at "localhost", port 5432 failed', "PostgreSQL on port 5432"),
        ("Error: connect ECONNREFUSED 127.0.0.1:8025", "a service on port 8025"),
        ("ConnectionRefusedError: [Errno 111] Connection refused", "a service"),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'tests/spec/a.toml'", "the submodule tests/spec"),
        ("ModuleNotFoundError: No module named 'shop._version'", "the module shop._version (see `setup`)"),
        ("ImproperlyConfigured: settings are not configured", "the setting DJANGO_SETTINGS_MODULE (see `test_env`)"),
        ("KeyError: 'DATABASE_URL'", "the setting DATABASE_URL (see `test_env`)"),
        ("gaierror: [Errno -3] Temporary failure in name resolution", "the network (see `test_network`)"),
        ("/bin/sh: 1: pandoc: not found", "the program pandoc"),
        ("KeyError: 'price'", None),
        ("assert spec == 2", None),
    ],
)
def test_what_the_lane_lacks_is_named(message, need):
    assert missing_need(Failure(message=message), ["tests/spec"]) == need
    if need:
        assert f"the lane lacks {need}, so" in compare("assert 1", message, absent_submodules=("tests/spec",)).detail
