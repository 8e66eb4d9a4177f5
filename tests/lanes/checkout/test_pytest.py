import pytest

from tests.lanes.checkout.support import FILES, both_ways, need


@both_ways
def test_a_run_names_every_test_and_sees_an_edit_of_the_same_size(checkouts_for, confined):
    checkouts = checkouts_for(FILES | {"tests/test_broken.py": "import nowhere\n"}, confined=confined)
    with checkouts.checkout("HEAD") as checkout:
        checkout.set_up()
        before = checkout.run_tests("python -m pytest -q -x")
        checkout.run("python -m compileall -q --invalidation-mode unchecked-hash calc.py")
        (checkout.path / "calc.py").write_text("def add(a, b):\n    return a + b\n")
        after = checkout.run_tests("python -m pytest -q", ["tests.test_calc.test_adds"])
    assert before.outcomes == {
        "tests/test_broken.py": "failed",
        "tests/test_calc.py::test_adds": "failed",
        "tests/test_calc.py::test_zero[0]": "passed",
        "tests/test_calc.py::test_zero[1.5]": "passed",
        "tests/test_calc.py::test_zero[2]": "skipped",
        "tests/test_calc.py::TestMore::test_same": "passed",
    }
    assert (before.runner, before.code, before.tally) == ("pytest", 1, None)
    assert "assert -1 == 3" in before.reading.excerpt
    assert (after.code, after.outcomes) == (0, {"tests/test_calc.py::test_adds": "passed"})
    assert after.command == "python -m pytest tests/test_calc.py::test_adds"
    assert after.tally.passed == 1


@pytest.mark.parametrize(
    ("command", "typed"),
    [
        ("cd api && pytest tests -x", "cd api && pytest 'tests/test_calc.py::test_zero[1.5]'"),
        ("make test", "make test"),
        ("cd api && uv run pytest", "cd api && uv run pytest 'tests/test_calc.py::test_zero[1.5]'"),
    ],
)
def test_one_test_is_selected_whatever_starts_pytest(checkouts_for, command, typed):
    need("uv" if "uv" in command else "make")
    files = {f"api/{name}": text for name, text in FILES.items()} | {
        "api/conftest.py": "",
        "api/pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
        "Makefile": "test:\n\tcd api && PYTHONPATH=. pytest --junitxml=out.xml\n",
    }
    with checkouts_for(files, confined=True).checkout("HEAD") as checkout:
        result = checkout.run_tests(command, ["tests/test_calc.py::test_zero[1.5]"])
    assert (result.command, result.outcomes) == (typed, {"tests/test_calc.py::test_zero[1.5]": "passed"})


def test_an_id_is_never_an_option_or_shell_syntax(checkouts_for):
    with checkouts_for(FILES).checkout("HEAD") as checkout:
        result = checkout.run_tests("pytest", ["--junitxml=made", "x'; touch made; '$(touch made)", "test_same"])
        assert not (checkout.path / "made").exists()
    assert result.outcomes == {"tests/test_calc.py::TestMore::test_same": "passed"}
    assert "--junitxml" not in result.command


def test_a_test_that_ends_the_process_has_not_passed(checkouts_for):
    with checkouts_for({"test_a.py": "import os\ndef test_a():\n    os._exit(0)\n"}).checkout("HEAD") as checkout:
        result = checkout.run_tests("pytest")
    assert (result.code, result.outcome_of("test_a"), result.tally) == (0, "failed", None)


def test_a_pytest_that_a_test_starts_is_not_recorded(checkouts_for):
    outer = "import subprocess\ndef test_outer():\n    assert subprocess.run(['pytest', 'inner.py']).returncode == 1\n"
    with checkouts_for({"test_a.py": outer, "inner.py": "def test_x():\n    assert 0\n"}).checkout("HEAD") as checkout:
        assert checkout.run_tests("pytest", ["test_outer"]).outcomes == {"test_a.py::test_outer": "passed"}


def test_other_commands(checkouts_for):
    with checkouts_for(test_timeout="0.3s").checkout("HEAD") as checkout:
        green, red = checkout.run_tests("echo fine", ["a"]), checkout.run_tests("echo 'error: no good'; exit 3")
        assert not checkout.run_tests("no-such-runner").started
        assert not checkout.run_tests("echo 'unclosed").started
        assert checkout.run_tests("sleep 30").timed_out
    assert (green.code, green.runner, green.outcomes, green.reading.outcome) == (0, None, {}, "passed")
    assert (red.code, red.started, red.outcomes) == (3, True, {})
    assert "no good" in red.reading.excerpt


def test_selection_and_results_under_xdist(checkouts_for):
    with checkouts_for(FILES).checkout("HEAD") as checkout:
        result = checkout.run_tests("pytest -p xdist.plugin -n 1", ["test_adds", "TestMore"])
    assert result.outcomes == {
        "tests/test_calc.py::test_adds": "failed",
        "tests/test_calc.py::TestMore::test_same": "passed",
    }
