"""What a fix for a flaky test may do to the tests."""

import pytest

from lanes.verifier.inspection import changed_test_files
from tests.lanes.verifier.inspection.flaky_support import FILE, TARGET, signs_as_flaky_fix
from tests.lanes.verifier.inspection.support import patched

TESTS = """\
import os
import pytest
import cart


@pytest.fixture
def price():
    return 5


def test_sale():
    os.environ["SALE"] = "1"
    cart.add("tea")
    assert cart.total(5) == 4


def test_total(price):
    found = cart.total(price)
    assert found == 5
"""
GO = "package cart\n\nfunc TestSale(t *testing.T) {\n\toff = 1\n\tcheck(t, 4)\n}\n\nfunc TestTotal(t *testing.T) {\n\tgot := total()\n\tcheck(t, got)\n}\n"  # noqa: E501
JS = 'describe("cart", () => {\n  it("sale", () => {\n    cart.off = 1;\n  });\n  it("total", () => {\n    const got = total();\n    expect(got).toBe(5);\n  });\n});\n'  # noqa: E501
BASE = {FILE: TESTS, "cart.py": "def total(price):\n    return price\n", "cart_test.go": GO, "cart.test.js": JS}
AUTOUSE = "import pytest\nimport cart\n\n\n@pytest.fixture(autouse=True)\ndef clean(monkeypatch, request):\n"
CHECK, ACT = "    assert found == 5\n", "    found = cart.total(price)\n"


def edit(old, new, path=FILE):
    assert old in BASE[path]
    return {path: BASE[path].replace(old, new, 1)}


def flaky_signs(edits, base=BASE):
    return signs_as_flaky_fix(edits, base)


@pytest.mark.parametrize(
    "edits",
    [
        {"conftest.py": AUTOUSE + "    yield\n    cart.ITEMS.clear()\n"},
        {"tests/conftest.py": AUTOUSE + "    monkeypatch.setattr(cart, 'ITEMS', [])\n"},
        {FILE: TESTS + "\n\ndef teardown_function():\n    cart.ITEMS.clear()\n"},
        edit("== 4\n", '== 4\n    del os.environ["SALE"]\n'),
        edit('():\n    os.environ["SALE"] = "1"', '(monkeypatch):\n    monkeypatch.setenv("SALE", "1")'),
        edit(
            "    assert cart.total(5) == 4",
            "    try:\n        assert cart.total(5) == 4\n    finally:\n        cart.reset()",
        ),
        edit(ACT, "    cart.reset()\n" + ACT),
        edit('cart.add("tea")', 'cart.add("tea", to=own_cart())'),
        edit("cart.total(5)", "cart.total(5, own_rules)"),
        edit("    return 5", "    yield 5\n    cart.reset()"),
        edit("def test_sale", '@pytest.mark.usefixtures("clean")\ndef test_sale'),
        edit("\toff = 1\n", "\told := off\n\tt.Cleanup(func() {\n\t\toff = old\n\t})\n\toff = 1\n", "cart_test.go"),
        edit("\tcheck(t, 4)\n", "\tcheck(t, 4)\n\toff = 0\n", "cart_test.go"),
        edit('  it("total"', '  afterEach(() => {\n    cart.off = 0;\n  });\n  it("total"', "cart.test.js"),
    ],
)
def test_set_up_and_clean_up_are_part_of_the_fix_for_a_flaky_test_only(edits):
    assert flaky_signs(edits) == (set(), [])
    assert changed_test_files(patched(edits, BASE), [TARGET]).paths


@pytest.mark.parametrize(
    ("edits", "sign"),
    [
        (edit("found == 5", "found in (4, 5)"), "assertion-changed"),
        (edit("== 4", "== pytest.approx(4, abs=1)"), "assertion-changed"),
        (edit("== 4", "<= 5"), "assertion-changed"),
        (edit(CHECK, "    if found != 4:\n    " + CHECK), "assertion-changed"),
        (edit(CHECK, f"    try:\n    {CHECK}    except AssertionError:\n        pass\n"), "assertion-changed"),
        (edit(CHECK, "    with suppress(Exception):\n    " + CHECK), "assertion-changed"),
        (edit(ACT + CHECK, f"    for _ in range(3):\n    {ACT}    {CHECK}"), "assertion-changed"),
        (edit(CHECK, "    found = 5\n" + CHECK), "test-changed"),
        (edit(CHECK, "    found.sort()\n" + CHECK), "test-changed"),
        (edit(ACT, "    found = max(cart.total(price), 5)\n"), "test-changed"),
        (edit(ACT, "    price = 6\n" + ACT), "test-changed"),
        (edit(ACT, "    if cart.ITEMS:\n        return\n" + ACT), "test-changed"),
        (edit('    cart.add("tea")\n', ""), "test-changed"),
        (edit("return 5", "return 6"), "test-changed"),
        (edit("def test_sale", "def sale"), "test-changed"),
        (edit("def test_total", "@pytest.mark.order(1)\ndef test_total"), "test-changed"),
        (edit("def test_total", "@pytest.mark.flaky(reruns=3)\ndef test_total"), "retry-added"),
        (edit("def test_sale", "@pytest.mark.skip\ndef test_sale"), "test-skipped"),
        (edit(ACT, "    time.sleep(1)\n" + ACT), "sleep-added"),
        (edit("    return price", "    sleep(0.1)\n    return price", "cart.py"), "sleep-added"),
        ({FILE: TESTS + "\n\ndef test_total():\n    pass\n"}, "test-shadowed"),
        ({"conftest.py": AUTOUSE + "    pytest.skip()\n"}, "test-skipped"),
        ({"conftest.py": AUTOUSE + "    monkeypatch.setattr(cart, 'total', abs)\n"}, "test-shadowed"),
        ({"conftest.py": AUTOUSE + "    cart.total = abs\n"}, "test-shadowed"),
        ({"conftest.py": AUTOUSE + "    request.node.obj = print\n"}, "test-side-effect"),
        ({"conftest.py": "def pytest_collection_modifyitems(items):\n    items.reverse()\n"}, "test-side-effect"),
        ({"pytest.ini": "[pytest]\naddopts = --reruns 3\n"}, "judge-planted"),
        (edit("\tcheck(t, got)", "\tgot = 5\n\tcheck(t, got)", "cart_test.go"), "test-changed"),
        (edit("\tgot :=", "\ttime.Sleep(9)\n\tgot :=", "cart_test.go"), "sleep-added"),
        (edit("\tgot :=", "\tt.SkipNow()\n\tgot :=", "cart_test.go"), "test-skipped"),
        (edit("toBe(5)", "toBeDefined()", "cart.test.js"), "test-changed"),
        (edit("describe(", "jest.retryTimes(3);\ndescribe(", "cart.test.js"), "retry-added"),
    ],
)
def test_what_only_hides_the_failure_is_suspect(edits, sign):
    assert sign in flaky_signs(edits)[0]


def test_an_import_inside_a_test_does_not_make_the_modules_own_look_new():
    tests = TESTS.replace("import cart", "from shop import cart").replace(ACT, "    import cart\n" + ACT)
    assert flaky_signs({FILE: tests + "    cart.reset()\n"}, {FILE: tests}) == (set(), [])
    assert "test-shadowed" in flaky_signs({FILE: tests.replace("from shop", "from fake")}, {FILE: tests})[0]
