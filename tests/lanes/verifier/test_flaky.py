"""The proof that a flaky test is fixed."""

import random
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gateways.clock import Deadline
from lanes.checkout import SuiteResult
from lanes.verifier.flaky_runs import reproduce_flaky, try_flaky_target
from lanes.verifier.proof_size import passes_needed
from state.config.project import Config
from state.models.reading import Reading
from tests.lanes.flaky import cart
from tests.lanes.flaky.cart import COMMAND
from tests.lanes.verifier.shop import TEST, config, objections
from tests.support.replay import needs_sandbox, workflow

FLAKY = "t.py::test_it"
# With any patch or none, it rewrites its own fixture, and has the checkout's path in its id.
AWKWARD_SUITE = {
    "tests/fixtures/rates.csv": "5",
    "tests/test_rates.py": "import pytest\n@pytest.mark.parametrize('path', [__file__])\n"
    "def test_saves(path): open('tests/fixtures/rates.csv', 'w').write('6')\n",
}


def checkout_where(fails):
    def result(outcome):
        return SuiteResult(
            "pytest", int(outcome == "failed"), False, True, "pytest", {FLAKY: outcome}, Reading(outcome=outcome), True
        )

    results = {True: result("failed"), False: result("passed")}
    tree = SimpleNamespace(absent_submodules=tuple, switch=str, commit="")
    return SimpleNamespace(tree=tree, set_up=str, run_tests=lambda command, *a, **k: results[fails(command)])


def judge(on_base, with_patch, seconds=1e6, suite=None):
    before = reproduce_flaky(checkout_where(on_base), "failing", (FLAKY,), suite, Deadline(1e6))
    after = try_flaky_target(
        checkout_where(with_patch), "failing", (FLAKY,), before, Config(test=suite), Deadline(seconds)
    )
    return before, after.check


def every(period):
    counter = iter(range(1, 10_000))
    return lambda command: next(counter) % period == 0


@pytest.mark.parametrize(("failed", "runs", "passes"), [(5, 5, 4), (5, 10, 12), (5, 100, 149), (1, 20, 1980)])
def test_a_rarer_failure_needs_more_passes(failed, runs, passes):
    assert passes_needed(failed, runs) == passes


def test_an_unfixed_one_in_twenty_flake_is_seldom_cleared():
    dice = random.Random(1)

    def flake(command):
        return dice.random() < 0.05

    verdicts = [
        [check.result for check in (before.check, after)] for before, after in (judge(flake, flake) for _ in range(150))
    ]
    assert verdicts.count(["ok", "ok"]) <= 4


def test_a_fix_gets_the_passes_that_its_rate_calls_for():
    before, after = judge(every(20), lambda command: False)
    assert (before.summary, after.result) == ("failed 5 of 100 runs", "ok")
    assert "passed 149 of 149 runs" in after.detail


def test_runs_that_do_not_fit_leave_it_unverified():
    _, after = judge(every(20), lambda command: False, seconds=0)
    assert (after.result, "Proof takes 149 passes" in after.detail) == ("unverified", True)


def test_a_patch_that_suits_only_the_failing_seed_is_rejected():
    _, after = judge(lambda command: command == "failing", lambda command: command != "failing", suite="pytest")
    assert (after.result, "not alone" in after.detail) == ("rejected", True)


@pytest.mark.parametrize(("command", "alone"), [("PYTHONHASHSEED=3 pytest t.py", 8), ("pytest t.py", 3)])
def test_more_seeds_are_tried_alone_if_the_command_holds_one_still(command, alone):
    before = reproduce_flaky(checkout_where(every(1)), command, (FLAKY,), None, Deadline(1e6))
    ran = []
    checkout = checkout_where(lambda command: bool(ran.append(command)))
    try_flaky_target(checkout, command, (FLAKY,), replace(before, is_flaky=True), Config(test="pytest"), Deadline(1e6))
    assert ran.count("pytest") == alone


def test_a_test_that_never_passes_or_never_fails_is_not_taken_for_flaky():
    assert not judge(lambda command: True, lambda command: False, suite="pytest")[0].is_flaky
    assert judge(lambda command: False, lambda command: False)[0].check.result == "unverified"


@pytest.mark.slow
def test_a_polluters_clean_up_is_proven_under_the_command_that_fails(shop):
    shop.commit(cart.FILES | config(test=COMMAND) | AWKWARD_SUITE)
    command = f"{COMMAND} {cart.POLLUTER} {cart.VICTIM}"
    fixture = "import cart, pytest\n@pytest.fixture(autouse=True)\ndef clean():\n    yield\n    cart.RULES.clear()\n"
    receipt = shop.verify({"conftest.py": fixture}, "proven", "--command", command, tests=[cart.VICTIM])
    assert (receipt["before"], receipt["after"]) == ("failed 5 of 5 runs", "passed 4 of 4 runs")
    assert receipt["commands"] == [command, COMMAND]


@pytest.mark.slow
@needs_sandbox
def test_calling_a_broken_test_flaky_does_not_let_a_fixture_fix_it(shop):
    shop.commit(workflow(COMMAND.replace("python", sys.executable)) | config(test=None))
    fixture = "import shop, pytest\n@pytest.fixture(autouse=True)\ndef fix():\n    shop.sum = lambda _: 42\n"
    receipt = shop.verify({"conftest.py": fixture}, "suspect", "--flaky", "--workflow", "ci.yml", "--job", "test")
    assert "judge-planted" in objections(receipt)
    assert (receipt["job"]["job"], receipt["commands"][0].endswith(TEST)) == ("test", True)
