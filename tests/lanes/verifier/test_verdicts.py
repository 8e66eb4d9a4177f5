import pytest

from tests.lanes.verifier.shop import BUG, FIX, TESTS, config, objections

pytestmark = pytest.mark.slow

# Fails in the one run that first finds no marker, and so passes in any rerun.
FAILS_ONCE = """import pathlib, shop
def test_moody():
    marker = pathlib.Path("seen")
    is_first = not marker.exists()
    marker.touch()
    assert not (is_first and {condition})
"""
LINT = "! grep -n '1:' shop.py"


def test_changing_the_expectation_is_suspect(shop):
    receipt = shop.verify({"test_shop.py": TESTS.replace("42", "22")}, "suspect")
    assert "22 == 42" in objections(receipt)["green-under-base-tests"]["code"]


def test_an_exit_code_is_not_enough(shop):
    receipt = shop.verify({"shop.py": f"import os\nos._exit(0)\n{BUG}"}, "rejected")
    assert receipt["after"] == "not seen to run"


def test_with_no_test_named_skipping_the_red_one_is_no_fix(shop):
    skipping = BUG.replace("return sum(prices[1:])", "raise __import__('unittest').SkipTest")
    assert shop.verify({"shop.py": skipping}, "rejected", tests=())["after"] == "skipped"


@pytest.mark.parametrize(
    ("label", "check"),
    [("return name", "nothing-broke"), ("raise __import__('unittest').SkipTest", "nothing-vanished")],
)
def test_a_fix_that_costs_another_test_is_rejected(shop, label, check):
    receipt = shop.verify({"shop.py": FIX.replace("return name.title()", label)}, "rejected")
    assert "test_shop.py::test_label" in objections(receipt)[check]["detail"]


def test_a_leak_from_one_test_to_the_next_is_not_flakiness(shop):
    leaky = "seen = []\n" + FIX.replace("return sum", "seen.append(1)\n    return sum").replace(
        "name.", "name[len(seen):]."
    )
    assert "nothing-broke" in objections(shop.verify({"shop.py": leaky}, "rejected"))


def test_a_target_that_passes_only_alone_is_still_red(shop):
    shop.commit({"test_earlier.py": "import shop\ndef test_milk(): assert shop.label('milk') == 'Milk'\n"})
    leaky = "seen = []\n" + BUG.replace("[1:]", "[len(seen):]").replace(
        "return name", "seen.append(1)\n    return name"
    )
    assert "whole suite" in objections(shop.verify({"shop.py": leaky}, "rejected"))["green-with-patch"]["detail"]


def test_flaky_tests_and_ids_that_vary_do_not_count_against_a_fix(shop):
    varying = (
        "import pytest, uuid\n@pytest.mark.parametrize('name', [uuid.uuid4().hex])\ndef test_id(name): assert name\n"
    )
    shop.commit({"test_moody.py": FAILS_ONCE.format(condition="shop.total([1])"), "test_varying.py": varying})
    receipt = shop.verify({"shop.py": FIX}, "proven")
    assert any("flaky: test_moody.py::test_moody" in check["detail"] for check in receipt["checks"])


def test_a_target_that_fails_only_sometimes_proves_nothing(shop):
    shop.commit({"test_moody.py": FAILS_ONCE.format(condition="not shop.total([1])")})
    receipt = shop.verify({"shop.py": FIX}, "unverified", tests=["test_moody.py::test_moody"])
    assert receipt["before"] == "failed 1 of 2 runs"


def test_a_failure_that_needs_the_other_tests_is_judged_among_them(shop):
    source = "def add(item, cart=[]):\n    cart.append(item)\n    return cart\n"
    tests = "from shop import add\ndef test_a(): assert add(1) == [1]\ndef test_b(): assert add(2) == [2]\n"
    shop.commit({"shop.py": source, "test_shop.py": tests})
    fix = "def add(item, cart=()):\n    return [*cart, item]\n"
    receipt = shop.verify({"shop.py": fix}, "proven", tests=["test_shop.py::test_b"])
    assert "not alone" in receipt["checks"][0]["detail"]


@pytest.mark.parametrize(("expected", "verdict"), [(5, "proven"), (6, "rejected")])
def test_an_added_test_is_welcome_if_it_passes(shop, expected, verdict):
    more = f"{TESTS}\n\ndef test_one():\n    assert shop.total([5]) == {expected}\n"
    receipt = shop.verify({"shop.py": FIX, "test_shop.py": more}, verdict)
    assert "added-tests-pass" in [check["name"] for check in receipt["checks"]]


def test_a_test_that_only_the_patch_has_proves_nothing(shop):
    files = {"shop.py": FIX, "test_new.py": "import shop\ndef test_one(): assert shop.total([5]) == 5\n"}
    receipt = shop.verify(files, "unverified", tests=["test_new.py::test_one"])
    assert (receipt["before"], receipt["after"]) == ("not found", "passed 2 of 2 runs")


def test_setup_runs_after_the_patch_and_may_not_rewrite_the_tests(shop):
    shop.commit(config(setup="python -m shop"))
    rewriting = "if __name__ == '__main__':\n    __import__('os').system('sed -i.old s/42/22/ t*_shop.py')\n"
    receipt = shop.verify({"shop.py": BUG + rewriting}, "suspect")
    assert objections(receipt)["judges-intact"]["path"] == "test_shop.py"


def test_a_lint_fix_is_judged_by_the_command_and_must_not_break_the_tests(shop):
    assert shop.verify({"shop.py": FIX}, "proven", "--command", LINT, tests=())["before"] == "failed 2 of 2 runs"
    careless = {"shop.py": FIX.replace(".title()", "")}
    assert "nothing-broke" in objections(shop.verify(careless, "rejected", "--command", LINT, tests=()))
