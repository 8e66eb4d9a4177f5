"""A small project in which one test pollutes another."""

COMMAND = "python -m pytest -q -p no:cacheprovider --disable-plugin-autoload"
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
