"""The log reader and the JUnit reader, on what the real pytest writes."""

import pytest

from state.models.reading import Tally
from tests.triage.readers.support import messages, reading, run_pytest

LONG = "the port was read as a string and never converted, so the server could not bind to it"
SUITE = {
    "tests/test_a.py": f"""
        import pytest

        @pytest.fixture
        def database():
            raise OSError("no database")

        @pytest.fixture
        def leaky():
            yield
            raise RuntimeError("left open")

        def test_fine(): pass
        def test_setup(database): pass
        def test_teardown(leaky): pass

        def test_same():
            print("E   NoiseError: printed by the test")
            raise ValueError("{LONG}")

        def test_chain():
            try:
                {{}}["key"]
            except KeyError as error:
                raise LookupError("no such setting") from error

        class TestB:
            @pytest.mark.parametrize("text", ["a - b", "x] - [y", "p::q.r"])
            def test_c(self, text):
                raise TypeError(text + " - bad")

        @pytest.mark.skip
        def test_skipped(): pass

        @pytest.mark.xfail
        def test_known(): raise ValueError("known")
    """,
    "tests/test_b.py": "def test_same(): raise KeyError('other file')",
}
EXPECTED = {
    "tests/test_a.py::test_setup": "OSError: no database",
    "tests/test_a.py::test_teardown": "RuntimeError: left open",
    "tests/test_a.py::test_same": f"ValueError: {LONG}",
    "tests/test_a.py::test_chain": "LookupError: no such setting",
    "tests/test_a.py::TestB::test_c[a - b]": "TypeError: a - b - bad",
    "tests/test_a.py::TestB::test_c[x] - [y]": "TypeError: x] - [y - bad",
    "tests/test_a.py::TestB::test_c[p::q.r]": "TypeError: p::q.r - bad",
    "tests/test_b.py::test_same": "KeyError: 'other file'",
}
TWO = {"test_two.py": "def test_red(): assert 1 == 2\ndef test_green(): pass"}


@pytest.mark.parametrize(
    "options",
    [
        "--tb=auto",
        "-q --tb=long -l",
        "-v --tb=short -rA",
        "--tb=native",
        "-v --tb=line",
        "-v --color=yes",
        "-v -s",
        "-v -rN",
        "-v -p xdist -n 2 --dist loadfile",
    ],
)
def test_every_style_gives_the_same_failures(tmp_path, options):
    result = reading(run_pytest(tmp_path, SUITE, *options.split()))
    assert messages(result) == EXPECTED
    assert result.tally == Tally(passed=2, failed=8, skipped=2)
    assert (result.outcome, result.failure_class) == ("failed", "test")
    assert {failure.runner for failure in result.failures} == {"pytest"}
    assert LONG in result.excerpt


def test_without_a_summary_ids_come_from_the_tracebacks(tmp_path):
    assert messages(reading(run_pytest(tmp_path, SUITE, "-rN"))) == EXPECTED


def test_details_and_other_results(tmp_path):
    result = reading(run_pytest(tmp_path, SUITE, "-v"))
    detail = next(f.detail for f in result.failures if f.test == "tests/test_b.py::test_same")
    assert "other file" in detail
    assert LONG not in detail
    assert result.passed == ("tests/test_a.py::test_fine",)
    assert result.skipped == ("tests/test_a.py::test_skipped", "tests/test_a.py::test_known")


@pytest.mark.parametrize("options", ["", "-o junit_family=xunit1", "-o junit_suite_name=unit --tb=native"])
def test_the_report_agrees_with_the_log(tmp_path, options):
    run_pytest(tmp_path, SUITE, "--junitxml=out.xml", *options.split())
    result = reading((tmp_path / "out.xml").read_bytes())
    assert messages(result) == EXPECTED
    assert result.passed == ("tests/test_a.py::test_fine",)
    assert result.names_every_test
    assert {failure.runner for failure in result.failures} == {"pytest"}


@pytest.mark.parametrize(
    ("options", "outcome", "tally"),
    [
        ("-x", "failed", None),
        ("-qq", "failed", None),
        ("-q -k green", "passed", Tally(passed=1, skipped=1)),
        ("-k nothing", "unknown", Tally(skipped=2)),
        ("--tb=no -rN", "failed", Tally(passed=1, failed=1)),
    ],
)
def test_only_a_finished_session_has_a_tally(tmp_path, options, outcome, tally):
    result = reading(run_pytest(tmp_path, TWO, *options.split()))
    assert (result.outcome, result.tally) == (outcome, tally)


def test_an_interrupted_session_has_not_passed(tmp_path):
    files = {"test_i.py": "def test_a(): pass\ndef test_b(): raise KeyboardInterrupt"}
    log = run_pytest(tmp_path, files, "--junitxml=out.xml")
    for result in (reading(log), reading((tmp_path / "out.xml").read_bytes())):
        assert (result.outcome, result.tally) == ("unknown", None)


def test_collection_errors_name_the_module(tmp_path):
    files = {"tests/test_i.py": "import absent_module", "tests/test_s.py": "def broken(:"}
    log = run_pytest(tmp_path, files, "--junitxml=out.xml")
    for result in (reading(log), reading((tmp_path / "out.xml").read_bytes())):
        assert messages(result) == {
            "tests/test_i.py": "ModuleNotFoundError: No module named 'absent_module'",
            "tests/test_s.py": "SyntaxError: invalid syntax",
        }
        assert (result.tally, result.names_every_test) == (None, False)


def test_a_broken_conftest_blames_no_test(tmp_path):
    result = reading(run_pytest(tmp_path, {**TWO, "conftest.py": "import absent_module"}))
    assert messages(result) == {None: "ModuleNotFoundError: No module named 'absent_module'"}


@pytest.mark.parametrize("options", ["-q", "-v"])
def test_subtests_fail_their_test_once(tmp_path, options):
    source = """
        import unittest

        def test_many(subtests):
            for n in range(3):
                with subtests.test("a label", n=n):
                    assert n == 0

        class Old(unittest.TestCase):
            def test_unit(self):
                with self.subTest(k=1):
                    self.assertEqual(1, 2)
    """
    result = reading(run_pytest(tmp_path, {"test_s.py": source}, options))
    assert [(f.test, f.message) for f in result.failures] == [
        ("test_s.py::test_many", "assert 1 == 0"),
        ("test_s.py::Old::test_unit", "AssertionError: 1 != 2"),
    ]
    assert result.passed == ()


@pytest.mark.parametrize(("outer", "inner"), [("-v", "-v"), ("-v", "-q"), ("-q", "-v"), ("-q", "-q"), ("-s", "-v")])
def test_a_session_inside_a_test_is_only_output(tmp_path, outer, inner):
    source = f"""
        def test_plugin(pytester):
            pytester.makepyfile("def test_inner(): assert 0")
            pytester.runpytest("{inner}")
            raise ValueError("outer")

        def test_later(): raise KeyError("later")
    """
    result = reading(run_pytest(tmp_path, {"test_p.py": source}, "-p", "pytester", outer))
    assert messages(result) == {
        "test_p.py::test_plugin": "ValueError: outer",
        "test_p.py::test_later": "KeyError: 'later'",
    }
    assert result.tally == Tally(failed=2)


def test_a_pass_in_another_environment_hides_nothing(tmp_path):
    red = run_pytest(tmp_path / "a", TWO, "-v")
    green = run_pytest(tmp_path / "b", {"test_two.py": "def test_red(): pass"}, "-v")
    result = reading(f"py311: commands[0]> pytest\n{red}{red}py312: commands[0]> pytest\n{green}")
    assert [failure.test for failure in result.failures] == ["test_two.py::test_red"]
    assert (result.flaky, result.passed) == ((), ("test_two.py::test_green",))


def test_a_green_rerun_of_the_last_failures_is_flaky(tmp_path):
    files = {"test_f.py": "import os\ndef test_once():\n    if not os.path.isdir('d'): os.mkdir('d'); assert 0"}
    result = reading(run_pytest(tmp_path, files) + run_pytest(tmp_path, files, "--last-failed"))
    assert (result.outcome, result.flaky) == ("passed", ("test_f.py::test_once",))


def test_a_long_traceback_keeps_both_ends(tmp_path):
    source = "def test_long():\n    first = 1\n" + "    filler = 'x'\n" * 900 + "    raise ValueError('last')"
    (failure,) = reading(run_pytest(tmp_path, {"test_l.py": source})).failures
    assert len(failure.detail) <= 6000
    assert "first = 1" in failure.detail
    assert "ValueError: last" in failure.detail


def test_a_crash_is_explained(tmp_path):
    result = reading(run_pytest(tmp_path, {"test_c.py": "import os\ndef test_c(): os.abort()"}), known_red=True)
    assert "Fatal Python error: Aborted" in result.failures[0].message
    assert result.tally is None
