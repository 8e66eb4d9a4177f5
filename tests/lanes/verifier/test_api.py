"""What lanes ask of the verifier, and the command does not."""

import pytest

from gateways.clock import Deadline
from gateways.errors import OutOfTimeError
from gateways.git import Repository
from lanes.checkout import Checkout, CheckoutFactory
from lanes.verifier import Verifier
from state.config.project import load_config
from state.models.reading import Failure
from state.models.receipt import VerifyTarget
from tests.lanes.verifier.shop import BUG, COMMAND, FIX, TEST, config, objections


@pytest.fixture
def verifier_for(shop, monkeypatch):
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)

    def make(deadline=None, command=COMMAND, **target):
        deadline = deadline or Deadline(300)
        checkouts = CheckoutFactory(
            Repository.find(shop.path, deadline), load_config(shop.path), deadline, confined=False
        )
        return Verifier(checkouts, shop.git("rev-parse", "HEAD"), VerifyTarget(command=command, **target))

    return make


@pytest.fixture
def runs(monkeypatch):
    """Notes each real run's selection, and first calls whatever is in `runs.hooks`."""

    class Runs(list):
        hooks = []

    noted, run_tests = Runs(), Checkout.run_tests

    def noting(self, command, only=(), **options):
        noted.append(tuple(only))
        for hook in noted.hooks:
            hook(only)
        return run_tests(self, command, only, **options)

    monkeypatch.setattr(Checkout, "run_tests", noting)
    return noted


@pytest.mark.slow
def test_the_base_is_run_once_for_all_patches(shop, verifier_for, runs):
    verifier, patch = verifier_for(tests=(TEST,)), shop.patch({"shop.py": FIX}).read_bytes()
    reproduction = verifier.reproduce()
    assert (reproduction.result, len(runs)) == ("fails", 2)
    assert "22 == 42" in reproduction.excerpt
    assert TEST in reproduction.command
    assert (verifier.verify(patch).verdict, len(runs)) == ("proven", 2 + 4)
    assert (verifier.verify(patch).verdict, len(runs)) == ("proven", 2 + 4 + 3)


def test_time_running_out_is_unverified_only_once_the_target_is_green(shop, verifier_for, runs):
    deadline, patch = Deadline(300), shop.patch({"shop.py": FIX}).read_bytes()
    verifier = verifier_for(deadline, tests=(TEST,))
    runs.hooks.append(lambda only: only or deadline.cancel())
    receipt = verifier.verify(patch)
    assert (receipt.verdict, receipt.after) == ("unverified", "passed 2 of 2 runs")

    deadline = Deadline(300)
    verifier = verifier_for(deadline, tests=(TEST,))
    runs.hooks.append(lambda only: deadline.cancel())
    with pytest.raises(OutOfTimeError):
        verifier.verify(patch)


@pytest.mark.slow
def test_a_bug_with_no_failing_check_needs_a_test_that_shows_it(shop, verifier_for):
    shop.commit({"test_shop.py": "import shop\ndef test_none(): assert shop.total([]) == 0\n", "shop.py": BUG})
    verifier = verifier_for(needs_new_test=True)

    def receipt(assertion):
        test = {"test_new.py": f"import shop\ndef test_new(): assert {assertion}\n"} if assertion else {}
        return verifier.verify(shop.patch({"shop.py": FIX} | test).read_bytes()).model_dump()

    assert receipt("shop.total([5]) == 5")["verdict"] == "unverified"
    for idle in ("", "shop.total([0]) == 0"):
        assert objections(receipt(idle))["added-test-red-on-base"]["result"] == "rejected"


def test_what_cannot_be_reproduced_says_why(shop, verifier_for):
    assert verifier_for(command=None).reproduce().result == "cannot-run"
    assert verifier_for(command="no-such-runner").reproduce().result == "cannot-run"
    assert verifier_for(tests=("test_shop.py::test_label",)).reproduce().result == "passes"
    shop.commit(config(setup="echo no compiler; exit 3"))
    reproduction = verifier_for(tests=(TEST,)).reproduce()
    assert (reproduction.result, "no compiler" in reproduction.detail) == ("cannot-run", True)


def test_a_patch_is_proven_only_against_the_failure_that_ci_showed(shop, verifier_for):
    patch = shop.patch({"shop.py": FIX}).read_bytes()
    other = Failure(test=TEST, message="KeyError: 'price'")
    receipt = verifier_for(tests=(TEST,), ci_failures=(other,)).verify(patch)
    assert (receipt.verdict, receipt.before, receipt.after) == ("unverified", "failed differently", "not run")
    no_log = Failure(message="test is red, with no log")
    receipt = verifier_for(ci_failures=(no_log,), is_ci_command=True).verify(patch)
    assert (receipt.verdict, receipt.after) == ("unverified", "passed 2 of 2 runs")

    shop.commit({"conftest.py": "import os\nos.environ['SHOP_URL']\n"})
    reproduction = verifier_for(tests=(TEST,), ci_failures=(other,)).reproduce()
    assert (reproduction.result, "lacks the setting SHOP_URL" in reproduction.detail) == ("differs", True)
