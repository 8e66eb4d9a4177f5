import pytest

from lanes.checkout import SuiteResult
from state.models.reading import Reading

OUTCOMES = {
    "tests/test_a.py::test_x": "passed",
    "tests/test_a.py::test_xy": "failed",
    "tests/test_b.py::TestC::test_p[a.b/c]": "passed",
    "tests/test_b.py::TestC::test_p[2]": "skipped",
    "tests/test_broken.py": "failed",
    "web/calc.test.ts > calc > never adds": "passed",
    "example.com/m/pkg.TestAdd": "passed",
    "example.com/m/pkg.TestAdd/one": "passed",
    "example.com/m/pkg.TestAdd/two": "skipped",
    "parser::tests::empty": "passed",
    "src/lib.rs - add": "failed",
}


@pytest.mark.parametrize(
    ("outcome", "spellings"),
    [
        ("passed", ["test_x", "tests.test_a.test_x", "/ci/tests/test_a.py::test_x", r"tests\test_a.py::test_x"]),
        ("passed", ["test_p[a.b/c]", "calc never adds", "calc › never adds", "calc.test.ts", "TestAdd/one", "empty"]),
        ("passed", ["calc never adds.calc never adds", "web/calc.test.ts.calc > never adds", "pkg.TestAdd/one"]),
        ("failed", ["tests/test_a.py", "tests/test_broken.py::test_any", "src/lib.rs - add (line 9)"]),
        ("skipped", ["test_p", "tests/test_b.py::TestC", "TestAdd", "example.com/m/pkg.TestAdd"]),
        (None, ["", "test_", "adds", "tests/test_b.py::test_x", "test_p[3]", "TestAdd/three", "other.TestAdd"]),
    ],
)
def test_any_spelling_finds_its_test_and_no_other(outcome, spellings):
    result = SuiteResult("", 1, False, True, None, OUTCOMES, Reading(outcome="failed"))
    assert {spelled: result.outcome_of(spelled) for spelled in spellings} == dict.fromkeys(spellings, outcome)
