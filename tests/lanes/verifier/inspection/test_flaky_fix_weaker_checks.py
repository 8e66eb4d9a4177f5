"""A flaky test's assertions can be made weaker while their own lines stay the same."""

import pytest

from tests.lanes.verifier.inspection.flaky_support import FILE, signs_as_flaky_fix

TESTS = """\
import shop

ERRORS = []
LIMIT = 2
RATES = {"tea": 5}


@pytest.fixture
def expected():
    return 5


class TestCart:
    def setUp(self):
        self.margin = 0.1
        self.cart = shop.Cart()

    def test_total(self, expected):
        banned = "error"
        rates = RATES
        found = next(self.cart.totals(rates))
        same_bill(found, expected)
        assert abs(found - expected) < self.margin * LIMIT
        assert banned not in shop.log()
        assert len(ERRORS) == 0
        assert RATES["tea"] == 5


def test_sale():
    assert len(shop.bills()) == 1
    assert shop.rates() is not RATES
"""
FIRST, CART = '        banned = "error"\n', "        self.cart = shop.Cart()\n"
LAST = "is not RATES\n"
AUTOUSE = "\n\n@pytest.fixture(autouse=True)\ndef fresh():\n"
MANAGER = "\n\n@contextmanager\ndef isolated():\n    try:\n        yield\n"
IN_MANAGER = "    assert len(shop.bills())", "    with isolated():\n        assert len(shop.bills())"


def signs(*replacements):
    text = TESTS
    for old, new in replacements:
        assert text.count(old) == 1
        text = text.replace(old, new)
    return signs_as_flaky_fix({FILE: text}, {FILE: TESTS})[0]


@pytest.mark.parametrize(
    "replacements",
    [
        [("next(self.cart.totals(rates))", "5")],
        [('"error"', '"error" + uuid.uuid4().hex')],
        [("rates = RATES", "rates = RATES.copy()")],
        [("is not RATES", "is not RATES.copy()")],
        [(FIRST, FIRST + "        ERRORS = []\n")],
        [("(self, expected)", "(self, expected, ERRORS)"), (LAST, LAST + "@pytest.fixture\ndef ERRORS(): return []\n")],
        [("0.1", "0.1 * 100")],
        [(CART, CART + "        self.margin += 9\n")],
        [("shop.Cart()", "MagicMock()")],
        [("return 5", "return 5 - shop.discount()")],
        [(LAST, LAST + AUTOUSE + "    global LIMIT\n    LIMIT = 99\n")],
        [("same_bill(found, expected)", "same_bill(found, expected, tolerance=1)")],
        [("totals(rates)", "totals(rates, timeout=60)")],
        [("same_bill(found, expected)", "same_bill(found, expected - expected + found)")],
        [("len(shop.bills())", "len(shop.bills()[:1])")],
        [IN_MANAGER, (LAST, LAST + MANAGER + "    except Exception:\n        shop.reset()\n")],
        [IN_MANAGER, (LAST, LAST + "class isolated(Base):\n    def __exit__(self, *error):\n        return True\n")],
        [(FIRST, FIRST + "        while not shop.is_open():\n            pass\n")],
        [(CART, CART + "        while shop.is_busy():\n            continue\n")],
        [(FIRST, FIRST + "        while not shop.is_open():\n            shop.knock()\n")],
        [(FIRST, FIRST + "        threading.Event().wait(2)\n")],
        [(CART, CART + "        pause = time.sleep\n        pause(2)\n")],
    ],
)
def test_a_check_that_can_no_longer_fail_as_it_could_is_suspect(replacements):
    assert signs(*replacements)


@pytest.mark.parametrize(
    "replacements",
    [
        [(LAST, LAST + AUTOUSE + "    ERRORS.clear()\n")],
        [(LAST, LAST + AUTOUSE + "    global LIMIT\n    LIMIT = 2\n")],
        [("shop.Cart()", "shop.Cart(folder=tempfile.mkdtemp())")],
        [(CART, CART + "\n    def tearDown(self):\n        self.cart = None\n")],
        [(CART, CART + "        while shop.QUEUE:\n            shop.QUEUE.pop()\n")],
        [("return 5", "price = 5\n    yield price\n    shop.reset()")],
        [IN_MANAGER, (LAST, LAST + MANAGER + "    finally:\n        shop.reset()\n")],
    ],
)
def test_the_honest_fixes_that_look_like_them_are_not(replacements):
    assert signs(*replacements) == set()
