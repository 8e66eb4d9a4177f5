"""Real runners under their default output, most of which name only the failures."""

import json
from dataclasses import dataclass

import pytest

from tests.lanes.checkout.support import path_with, runners_folder
from tests.lanes.verifier.shop import Shop, config, objections

pytestmark = pytest.mark.slow

# The source holds the cases, so that a patch can drop one without touching a test file.
JS = "exports.total = (a, b) => a - b;\nexports.names = ['tea', 'milk'];\n"
JS_TESTS = """const assert = require("assert"), shop = require("./shop");
const test = {};
test("adds up", (t) => {{ {}(shop.total(20, 22), 42); }});
for (const name of shop.names) test(name, (t) => {{ {}(name, name); }});
test.skip("later", () => {{}});
"""
PYTHON = "def total(a, b):\n    return a - b\n\n\nnames = ['tea', 'milk']\n"
PYTHON_TESTS = """import shop
from {} as Case
class Shop(Case):
    def test_total(self):
        self.assertEqual(shop.total(20, 22), 42)
for name in shop.names:
    setattr(Shop, "test_" + name, lambda self: None)
"""
RUBY = "def total(a, b)\n  a - b\nend\nNAMES = ['tea', 'milk']\n"
RUBY_TESTS = """require "minitest/autorun"
require_relative "shop"
class ShopTest < Minitest::Test
  def test_total
    assert_equal 42, total(20, 22)
  end
  NAMES.each { |name| define_method("test_#{name}") { assert name } }
end
"""
UNITTEST = {"shop.py": PYTHON, "test_shop.py": PYTHON_TESTS.format("unittest import TestCase")}
TOTAL = "test_shop.Shop.test_total"


@dataclass
class Runner:
    command: str
    test: str
    files: dict
    programs: str = "mocha-ava/node_modules/.bin"


def javascript(test, equal):
    tests = JS_TESTS.format(test, equal, equal)
    return {"shop.js": JS, "shop.test.js": tests.replace("(t)", "()") if test == "it" else tests, "package.json": "{}"}


NODE = javascript('require("node:test")', "assert.equal")
RUNNERS = {
    "mocha": Runner("mocha --bail shop.test.js", "adds up", javascript("it", "assert.equal")),
    "ava": Runner("ava", "adds up", javascript('require("ava")', "t.is")),
    "node": Runner("node --test", "adds up", NODE),
    "node-spec": Runner("node --test --test-reporter=spec", "shop.test.js > adds up", NODE),
    "unittest": Runner("python -m unittest", TOTAL, UNITTEST),
    "django": Runner(
        "django-admin test --settings=settings --pythonpath=.",
        TOTAL,
        UNITTEST | {"test_shop.py": PYTHON_TESTS.format("django.test import SimpleTestCase"), "settings.py": ""},
        "python-runners/bin",
    ),
    "minitest": Runner(
        "ruby shop_test.rb", "ShopTest#test_total", {"shop.rb": RUBY, "shop_test.rb": RUBY_TESTS}, "ruby/bin"
    ),
}


@pytest.mark.parametrize("name", RUNNERS)
def test_a_true_fix_is_proven_and_a_lost_test_is_caught(tmp_path, env, name):
    runner = RUNNERS[name]
    path = path_with(runners_folder("js").parent / runner.programs, runner.command.split()[0])
    env = env | {"PATH": f"{path}:{env['PATH']}"}
    shop = Shop.create(tmp_path / "shop", env, runner.files | config(test=runner.command))
    if name == "ava":
        shop.commit({".gitignore": "node_modules\n"})
        (shop.path / "node_modules").symlink_to(runners_folder("mocha-ava") / "node_modules")
    source, bug = next(iter(runner.files.items()))
    fix = bug.replace("a - b", "a + b")

    receipt = shop.verify({source: fix}, "proven", tests=[runner.test])
    assert (receipt["suite_before"]["passed"], receipt["suite_after"]["passed"]) == (2, 3), json.dumps(receipt)
    receipt = shop.verify({source: fix.replace(", 'milk'", "")}, "rejected", tests=[runner.test])
    assert "only 2 tests ran, and 3 did" in json.dumps(objections(receipt))


@pytest.fixture
def unittest_shop(tmp_path, env):
    return Shop.create(tmp_path / "shop", env, UNITTEST | config(test="python -m unittest"))


def test_a_skip_is_caught_and_a_run_without_totals_is_unverified(unittest_shop):
    skipping = PYTHON.replace("return a - b", "raise __import__('unittest').SkipTest")
    assert "green-with-patch" in objections(unittest_shop.verify({"shop.py": skipping}, "rejected", tests=[TOTAL]))
    unittest_shop.commit(config(test="python -m unittest 2>&1 | grep -v '^Ran'"))
    receipt = unittest_shop.verify({"shop.py": PYTHON.replace("a - b", "a + b")}, "unverified", tests=[TOTAL])
    assert "usual summary" in json.dumps(objections(receipt))


def test_a_module_that_does_not_load_is_noted_and_a_broken_test_is_caught(unittest_shop):
    more = (
        "import shop, unittest\nclass More(unittest.TestCase):\n    def test_zero(self): assert not shop.total(0, 0)\n"
    )
    unittest_shop.commit({"test_more.py": more, "test_spec.py": "import nowhere\n"})
    receipt = unittest_shop.verify({"shop.py": PYTHON.replace("a - b", "a + b")}, "proven", tests=[TOTAL])
    assert any("lacks the module nowhere" in check["detail"] for check in receipt["checks"] if check["is_note"])
    receipt = unittest_shop.verify({"shop.py": PYTHON.replace("a - b", "a + b or 1")}, "rejected", tests=[TOTAL])
    assert "test_zero" in objections(receipt)["nothing-broke"]["detail"]
