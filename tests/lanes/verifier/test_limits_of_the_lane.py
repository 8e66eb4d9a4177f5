"""What the base never reached, or the lane cannot have, is not the patch's fault."""

import json
from dataclasses import replace

import pytest

from lanes.checkout import SuiteResult
from lanes.verifier.reproduction import Reproduction
from lanes.verifier.target_passes import objection_to
from state.models.reading import Failure, Reading, Tally
from tests.lanes.verifier.shop import BUG, COMMAND, FIX, TEST, TESTS, config, objections

WRONG, NO_HOST = "assert 22 == 42", "socket.gaierror: [Errno -3] Temporary failure in name resolution"


def failing(message, test=TEST, failure_class="test"):
    reading = Reading(outcome="failed", failures=(Failure(test=test, message=message),), failure_class=failure_class)
    return SuiteResult("check", 1, False, True, "pytest", {test: "failed"} if test else {}, reading, is_reported=True)


def judge(on_base, with_patch):
    red = tuple(on_base.outcomes)
    return objection_to(with_patch, red, Reproduction("fails", "", red=red, run=on_base), ["vendor/spec"]).check


@pytest.mark.parametrize("test", [TEST, None])
@pytest.mark.parametrize(
    ("on_base", "with_patch", "lack"),
    [
        (WRONG, NO_HOST, "test_network"),
        (WRONG, "ConnectionError: Error 111 connecting to localhost:6379.", "Redis"),
        (WRONG, "FileNotFoundError: No such file or directory: 'vendor/spec/a.json'", "vendor/spec"),
        (NO_HOST, NO_HOST, None),
        (WRONG, "Error: connect ECONNREFUSED 127.0.0.1:41234", None),
        (WRONG, "ModuleNotFoundError: No module named 'prices'", None),
        (WRONG, "assert 41 == 42", None),
    ],
)
def test_a_target_that_gets_further_and_then_lacks_something_is_unverified(test, on_base, with_patch, lack):
    check = judge(failing(on_base, test), failing(with_patch, test))
    assert check.result == ("unverified" if lack else "rejected")
    assert lack is None or lack in check.detail


@pytest.mark.parametrize(
    ("on_base", "result"),
    [
        (failing(WRONG), "rejected"),
        (failing("undefined: Total", None, "build"), "unverified"),
        (failing("ImportError: cannot import name 'total'", "test_shop.py"), "unverified"),
    ],
)
def test_a_time_out_is_the_patchs_fault_only_if_the_base_got_as_far_as_the_tests(on_base, result):
    assert judge(on_base, replace(failing(WRONG), timed_out=True)).result == result


@pytest.mark.parametrize(("failed_on_base", "result"), [(1, "unverified"), (2, "rejected")])
def test_a_target_may_be_skipped_in_a_second_run_that_the_base_never_reached(failed_on_base, result):
    on_base = failing(WRONG)
    on_base = replace(on_base, reading=on_base.reading.but(tally=Tally(failed=failed_on_base)))
    twice = Reading(outcome="passed", passed=(TEST,), skipped=(TEST,), tally=Tally(passed=1, skipped=1))
    assert judge(on_base, replace(on_base, code=0, outcomes={TEST: "skipped"}, reading=twice)).result == result


@pytest.mark.slow
def test_a_second_run_that_the_base_never_reached_may_skip_other_tests(shop):
    marked = TESTS.replace("def test_label", "@pytest.mark.skipif('SHORT' in os.environ, reason='')\ndef test_label")
    command = f"{COMMAND} && SHORT=1 {COMMAND}"
    shop.commit({"test_shop.py": f"import os, pytest\n{marked}"} | config(test=command))
    shop.verify({"shop.py": FIX}, "proven")


@pytest.mark.slow
def test_a_fix_that_lets_the_test_reach_for_the_network_is_unverified(shop):
    tests = TESTS.replace("== 42\n", f"== 42\n    raise OSError({NO_HOST!r})\n")
    shop.commit({"test_shop.py": tests})
    assert list(objections(shop.verify({"shop.py": FIX}, "unverified"))) == ["green-with-patch"]


@pytest.mark.slow
def test_tests_that_the_base_never_reached_are_each_tried_there(shop):
    ends = "import os, shop\ndef test_{}():\n    assert not shop.total([1]) and os._exit(1)\n"
    offline = f"def test_offline():\n    raise OSError({NO_HOST!r} if __import__('shop').total([1]) else 1)\n"
    files = {f"test_z{name}.py": ends.format(name) for name in "ab"} | {"test_zz.py": offline}
    tests = "import os\n" + TESTS.replace("== 42", "== 42 or os._exit(1)")
    shop.commit(files | {"test_shop.py": tests})
    shop.verify({"shop.py": FIX}, "proven")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error", "verdict"), [("curl: (6) Could not resolve host: files.example", "unverified"), ("No way", "rejected")]
)
def test_an_outage_while_the_patch_is_set_up_is_not_its_fault(shop, error, verdict):
    setup = "grep -q 1: shop.py || { cat error >&2; exit 6; }"
    shop.commit({"error": f"{error}\n"} | config(setup=setup, test="! grep 1: shop.py"))
    assert error in objections(shop.verify({"shop.py": FIX}, verdict, tests=()))["setup"]["detail"]


@pytest.mark.slow
def test_a_corrected_test_is_suspect_though_the_suite_cannot_be_compared(shop):
    shop.commit(config(test=f"{COMMAND} && false"))
    receipt = shop.verify({"test_shop.py": TESTS.replace("42", "22"), "shop.py": f"{BUG}\n"}, "suspect")
    assert objections(receipt)["nothing-broke"]["result"] == "unverified", json.dumps(receipt)
