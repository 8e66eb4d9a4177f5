from datetime import UTC, datetime

import pytest

from lanes.checkout import SuiteResult
from lanes.work.check_command import check_command, reproducing_command
from state.config.project import Config
from state.models.finding import JobResult, Problem
from state.models.reading import Failure, Reading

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


def problem(failure_class="test", job="unit", runner=None, tests=()):
    return Problem(
        title="",
        signature="",
        since=datetime.now(UTC),
        failure_class=failure_class,
        failures=[Failure(message="", runner=runner)],
        sightings=[JobResult(suite="ci", job=job, label=f"CI / {job}", run="1", tests=tests)],
    )


@pytest.mark.parametrize(
    ("runner", "test", "command", "expected"),
    [
        ("pytest", "t.py::a[1]", "make test", "python -m pytest t.py::a"),
        ("pytest", "t.py::a", "uv run pytest -c ci.ini -xv tests | tee log", "uv run pytest -c ci.ini -xv t.py::a"),
        ("pytest", "--help", "make test", "make test"),
        ("jest", "-a.test.js", None, r"npx jest 'a\.test\.js'"),
        ("vitest", "a.test.ts > b", "pnpm test", "pnpm test '--testNamePattern=(?:^| )(?:b)(?: |$)' a.test.ts"),
        ("go", "m/p.TestA/x y", None, "go test ./... -count=1 -run '^(TestA)$'"),
        ("cargo", "a::b", "cargo test --all -- --ignored", "cargo test --all -- --ignored a::b"),
        ("rspec", "a", "rake", "rake"),
    ],
)
def test_the_reproducing_command(runner, test, command, expected):
    assert reproducing_command(problem(runner=runner, tests=[test]), Config(test=command)) == expected


def test_the_check_command(project):
    root, config = project.path, Config(test="suite", checks={"types*": "mypy", "lint": "ruff"})
    problems = [problem("lint", "Types (3.12)"), problem("lint"), problem("build"), None, problem("infra")]
    assert [check_command(one, config, root) for one in problems] == ["mypy", "ruff", "suite", "suite", None]
    assert check_command(None, Config(), root) is None
    project.write({"go.mod": "", "package.json": '{"scripts": {"test": "jest"}}', "test_a.py": ""})
    found = [check_command(problem(runner=runner), Config(), root) for runner in (None, "jest", "go")]
    assert found == ["python -m pytest -q", "npm test", "go test ./..."]
    assert check_command(problem("lint"), Config(), root) is None
