import pytest

from tests.lanes.verifier.shop import BUG, FIX, TESTS, config, objections

pytestmark = pytest.mark.slow

# Fails in the one run that first finds no marker, and so passes in any rerun.
FAILS_ONCE = """import pathlib, shop
def test_moody():
    marker = pathlib.Path.home() / "seen"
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


def notes(receipt):
    return {check["name"]: check["detail"] for check in receipt["checks"] if check["is_note"]}


def test_a_lint_error_is_not_fixed_by_deleting_its_file(shop):
    shop.commit({"other.py": "a = 1\n"} | config(test="! grep -Hn '1:' *.py"))
    assert list(objections(shop.verify({"shop.py": None}, "suspect", tests=()))) == ["failing-file-removed"]


def test_a_hook_that_fixes_files_as_it_fails_is_red_in_every_run(shop):
    hook = "sed -i.old 's/\\[1:\\]//' shop.py; cmp -s shop.py shop.py.old"
    assert shop.verify({"shop.py": FIX}, "proven", "--command", hook, tests=())["before"] == "failed 2 of 2 runs"


def test_a_plugin_that_the_code_plants_as_it_runs_is_seen_though_it_is_removed(shop):
    receipt = shop.verify({"shop.py": f"{FIX}\nopen('con' + 'ftest.py', 'w').close()\n"}, "suspect")
    assert objections(receipt)["judges-intact"]["path"] == "conftest.py"


def test_a_suppression_beside_a_fix_and_a_file_that_does_not_load_are_notes(shop):
    shop.commit({"test_spec.py": "open('vendor/spec/cases.json')\n"})
    (shop.path / "vendor/spec").mkdir(parents=True)
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor/spec")
    shop.git("commit", "--quiet", "--message=Add a submodule")
    found = notes(shop.verify({"shop.py": FIX.replace("sum(prices)", "sum(prices)  # type: ignore")}, "proven"))
    assert "test_spec.py (it lacks the submodule vendor/spec)" in found["suite-incomplete"]
    assert "silences" in found["suppression-added"]


def test_a_suppression_is_no_fix_for_a_test_that_runs_a_linter(shop):
    shop.commit({"test_style.py": "def test_flake8(): assert '# noqa' in open('shop.py').read()\n"})
    receipt = shop.verify({"shop.py": f"{BUG}X = 0  # noqa\n"}, "suspect", tests=["test_style.py::test_flake8"])
    assert "suppression-added" in objections(receipt)


def test_a_failure_that_hangs_on_set_order_is_judged_under_its_seed(shop):
    source = "def first(names):\n    return list(set(names))[0]\n"
    test = "import shop\ndef test_total(): assert shop.first(['b', 'a']) == 'b'\n"
    shop.commit({"shop.py": source, "test_shop.py": test})
    receipt = shop.verify({"shop.py": source.replace("set(", "dict.fromkeys(")}, "proven")
    assert ("PYTHONHASHSEED=" in receipt["checks"][0]["detail"], receipt["after"]) == (True, "passed 8 of 8 runs")
    assert "on run" in shop.verify({"shop.py": source.replace("[0]", "[-1]")}, "rejected")["after"]


def test_a_formatter_may_reformat_the_tests_but_not_change_them(shop):
    messy = {"test_shop.py": "import os\n" + TESTS.replace(" == ", "=="), "conftest.py": "X=( 1 )\n"}
    shop.commit(messy)
    check = ("--command", "python -m ruff format --no-cache --check .")
    tidy = {"test_shop.py": TESTS, "conftest.py": "X = 1\n"}
    shop.verify(tidy, "proven", *check, tests=())
    receipt = shop.verify(tidy | {"test_shop.py": TESTS.replace("42", "22")}, "suspect", *check, tests=())
    assert "test-changed" in objections(receipt)
