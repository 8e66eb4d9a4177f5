"""A small project in which one test pollutes another."""

# An experiment starts pytest dozens of times, and a quarter of each start goes to these plugins.
_UNUSED_PLUGINS = (
    "cacheprovider", "unittest", "doctest", "junitxml", "pastebin", "legacypath", "faulthandler", "stepwise", "logging",
    "debugging", "tmpdir", "recwarn", "unraisableexception", "threadexception",
)  # fmt: skip
COMMAND = "python -m pytest -q --disable-plugin-autoload " + " ".join(f"-p no:{name}" for name in _UNUSED_PLUGINS)
POLLUTER, VICTIM = "test_cart.py::test_sale", "test_cart.py::test_total"
SOURCE = "RULES = {}\n\n\ndef total(price):\n    return price - RULES.get('off', 0)\n"
TESTS = """\
import cart


def test_total():
    assert cart.total(5) == 5


def test_free():
    assert cart.total(0) <= 0


def test_sale():
    cart.RULES["off"] = 1
    assert cart.total(5) == 4
"""
FILES = {"cart.py": SOURCE, "test_cart.py": TESTS}
CLEANED = TESTS + "    cart.RULES.clear()\n"
