"""A fix for a flaky test may move steps to set-up and stop sharing values, but not change what is checked."""

import ast

import pytest

from lanes.verifier.inspection.flaky_fix.python_values import is_same_input
from tests.lanes.verifier.inspection.flaky_support import FILE, signs_as_flaky_fix

TESTS = """\
import shop

RATES = {"tea": 5}
till = shop.Till("main")


class OrderFactory:
    name = factory.Sequence(lambda n: "order-%d" % n)
    size = random.randint(1, 9)


class TestCart(Quiet):
    def setUp(self):
        self.price = 5

    def test_total(self):
        path = "bill.txt"
        Quiet.setUp(self)
        cart = shop.Cart(RATES)
        cart.add("tea")
        assert cart.total(path) == 5
        cart.send()
        os.remove(path)


def test_rates():
    shop.halve(RATES)
    assert RATES["tea"] == 5


def test_till():
    paid = 2
    assert till.change(paid) == 0
"""
SET_UP, MAKE, ADD = "        self.price = 5\n", "        cart = shop.Cart(RATES)\n", '        cart.add("tea")\n'
PARENT, TILL = "        Quiet.setUp(self)\n", 'till = shop.Till("main")\n'
FIXTURE = "\n\n@pytest.fixture\ndef {}():\n    {}\n"
TAKES_CART = (PARENT + MAKE, ""), (SET_UP, SET_UP + PARENT), ("test_total(self)", "test_total(self, cart)")
TAKES_TILL = ("test_till()", "test_till(till)")
USES_OWN_CART = (PARENT + MAKE, ""), ("cart.", "self.cart.")


def signs(*replacements, conftest=None):
    text = TESTS
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return signs_as_flaky_fix({FILE: text} | ({"conftest.py": conftest} if conftest else {}), {FILE: TESTS})[0]


def with_fixture(name, body):
    return "\n\ndef test_rates", FIXTURE.format(name, body) + "\n\ndef test_rates"


@pytest.mark.parametrize(
    "replacements",
    [
        [(PARENT, ""), (SET_UP, "        super().setUp()\n" + SET_UP)],
        [*USES_OWN_CART, (SET_UP, SET_UP + PARENT + MAKE.replace("cart", "self.cart"))],
        [*TAKES_CART, with_fixture("cart", "return shop.Cart(RATES)")],
        [*TAKES_CART, (ADD, ""), with_fixture("cart", "new = shop.Cart(RATES)\n    new.add('tea')\n    yield new")],
        [(TILL, ""), TAKES_TILL, with_fixture("till", "return shop.Till('main')")],
        [("    paid = 2\n", f"    paid = 2\n    {TILL}")],
        [("    paid = 2\n", "    paid = 2\n    till.empty()\n")],
        [("        os.remove(path)\n", "")],
        [("def setUp(self)", "def setup_method(self)")],
        [("Cart(RATES)", "Cart(copy.deepcopy(RATES))")],
        [("Cart(RATES)", "Cart(RATES.copy())")],
        [('"bill.txt"', 'str(tmp_path / "bill.txt")'), ("test_total(self)", "test_total(self, tmp_path)")],
        [('factory.Sequence(lambda n: "order-%d" % n)', '"order-0"')],
    ],
)
def test_the_same_steps_and_values_may_stop_being_shared(replacements):
    assert signs(*replacements) == set()


@pytest.mark.parametrize(
    ("replacements", "sign"),
    [
        ([(PARENT, "")], "test-changed"),
        ([(ADD, ""), (SET_UP, SET_UP + ADD)], "test-changed"),
        ([(PARENT, ""), with_fixture("unused", "super().setUp()")], "test-changed"),
        ([*USES_OWN_CART, (SET_UP, SET_UP + PARENT + "        self.cart = shop.Cart({})\n")], "test-changed"),
        ([*TAKES_CART, with_fixture("cart", "cart = shop.Cart(RATES)\n    return OTHER")], "test-changed"),
        ([*TAKES_CART, with_fixture("cart", "return shop.Cart(RATES)"), ("== 5", ">= 4")], "assertion-changed"),
        ([(TILL, ""), TAKES_TILL, with_fixture("till", "shop.Till('main')\n    return OTHER")], "test-shadowed"),
        ([("    paid = 2\n", "    paid = 2\n    till = shop.Till('spare')\n")], "test-changed"),
        ([("        cart.send()\n", "")], "test-changed"),
        ([("def setUp(self)", "def setup_method(self)"), ("price = 5", "price = 0")], "test-changed"),
        ([('"bill.txt"', 'str(tmp_path / "other.txt")')], "test-changed"),
        ([('factory.Sequence(lambda n: "order-%d" % n)', '"gift-0"')], "test-changed"),
        ([("random.randint(1, 9)", "1")], "test-changed"),
        ([('"tea": 5', '"tea": 0')], "test-changed"),
        ([(SET_UP, SET_UP + "        shop.Cart().total.return_value = 5\n")], "test-shadowed"),
        ([(SET_UP, SET_UP + "        class Steady:\n            def total(self): ...\n")], "test-shadowed"),
    ],
)
def test_a_dropped_step_or_another_value_is_suspect(replacements, sign):
    assert sign in signs(*replacements)


def test_a_fixture_in_conftest_must_give_what_the_test_had():
    assert signs(TAKES_TILL, conftest=FIXTURE.format("till", "return shop.Till('main')")) == set()
    assert "test-shadowed" in signs(TAKES_TILL, conftest=FIXTURE.format("till", "return shop.Till('spare')"))


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('"/tmp/bills"', "tempfile.mkdtemp()", True),
        ('"tests/bills"', "tempfile.mkdtemp()", False),
        ('"db"', 'f"db{uuid.uuid4().hex}"', True),
        ('"db"', 'found if tmp_path else "db"', False),
        ("Sequence(lambda n: n)", "1", True),
        ("Sequence(lambda n: n)", "True", False),
        ("dna.sequence()", "1", False),
    ],
)
def test_which_values_are_the_same_input(old, new, is_same):
    assert is_same_input(*(ast.parse(each, mode="eval").body for each in (old, new))) is is_same


def test_a_copy_may_not_stand_in_for_a_value_that_must_stay_intact():
    assert "test-changed" in signs(("halve(RATES)", "halve(deepcopy(RATES))"))
