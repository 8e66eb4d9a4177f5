"""What lanes ask of the verifier, and the command does not."""

import pytest

from gateways.clock import Deadline
from gateways.errors import OutOfTimeError
from gateways.git import Repository
from lanes.checkout import Checkout, CheckoutFactory
from lanes.verifier import Verifier
from state.config.project import load_config
from state.models.receipt import VerifyTarget
from tests.lanes.verifier.shop import BUG, COMMAND, FIX, TEST, config, objections


@pytest.fixture
def verifier(shop, monkeypatch):
    for name, value in shop.env.items():
        monkeypatch.setenv(name, value)

    def make(deadline=None, command=COMMAND, **target):
        deadline = deadline or Deadline(300)
        bench = CheckoutFactory(Repository.find(shop.path, deadline), load_config(shop.path), deadline, confined=False)
        return Verifier(bench, shop.git("rev-parse", "HEAD"), VerifyTarget(command=command, **target))

    return make


@pytest.fixture
def runs(monkeypatch):
    """Notes each real run's selection, and first calls whatever is in `runs.hooks`."""

    class Runs(list):
        hooks = []

    noted, run_tests = Runs(), Checkout.run_tests

    def noting(self, command, only=()):
        noted.append(tuple(only))
        for hook in noted.hooks:
            hook(only)
        return run_tests(self, command, only)

    monkeypatch.setattr(Checkout, "run_tests", noting)
    return noted


def test_the_base_is_run_once_for_all_patches(shop, verifier, runs):
    judge, patch = verifier(tests=(TEST,)), shop.patch({"shop.py": FIX}).read_bytes()
    seen = judge.reproduce()
    assert (seen.result, len(runs)) == ("fails", 2)
    assert "22 == 42" in seen.excerpt
    assert TEST in seen.command
    assert (judge.verify(patch).verdict, len(runs)) == ("proven", 2 + 4)
    assert (judge.verify(patch).verdict, len(runs)) == ("proven", 2 + 4 + 3)


def test_time_running_out_is_unverified_only_once_the_target_is_green(shop, verifier, runs):
    deadline, patch = Deadline(300), shop.patch({"shop.py": FIX}).read_bytes()
    judge = verifier(deadline, tests=(TEST,))
    runs.hooks.append(lambda only: only or deadline.cancel())
    receipt = judge.verify(patch)
    assert (receipt.verdict, receipt.after) == ("unverified", "passed 2 of 2 runs")

    deadline = Deadline(300)
    judge = verifier(deadline, tests=(TEST,))
    runs.hooks.append(lambda only: deadline.cancel())
    with pytest.raises(OutOfTimeError):
        judge.verify(patch)


def test_a_bug_with_no_failing_check_needs_a_test_that_shows_it(shop, verifier):
    shop.commit({"test_shop.py": "import shop\ndef test_none(): assert shop.total([]) == 0\n", "shop.py": BUG})
    judge = verifier(needs_new_test=True)

    def receipt(assertion):
        test = {"test_new.py": f"import shop\ndef test_new(): assert {assertion}\n"} if assertion else {}
        return judge.verify(shop.patch({"shop.py": FIX} | test).read_bytes()).model_dump()

    assert receipt("shop.total([5]) == 5")["verdict"] == "unverified"
    for idle in ("", "shop.total([0]) == 0"):
        assert objections(receipt(idle))["added-test-red-on-base"]["result"] == "rejected"


def test_what_cannot_be_reproduced_says_why(shop, verifier):
    assert verifier(command=None).reproduce().result == "cannot-run"
    assert verifier(command="no-such-runner").reproduce().result == "cannot-run"
    assert verifier(tests=("test_shop.py::test_label",)).reproduce().result == "passes"
    shop.commit(config(setup="echo no compiler; exit 3"))
    seen = verifier(tests=(TEST,)).reproduce()
    assert (seen.result, "no compiler" in seen.detail) == ("cannot-run", True)
