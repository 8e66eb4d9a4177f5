from datetime import UTC, datetime

import pytest

from lanes.work.check_command import checks_entry, reproducing_command, suite_command
from state.config.project import Config
from state.models.finding import JobResult, Problem
from state.models.reading import Failure


def problem(failure_class="test", job="unit", runner=None, tests=()):
    return Problem(
        title="",
        signature="",
        since=datetime.now(UTC),
        failure_class=failure_class,
        failures=[Failure(message="", runner=runner)],
        job_results=[JobResult(suite="ci", job=job, label=f"CI / {job}", run="1", tests=tests)],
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


def test_a_checks_entry_is_matched_by_job_or_class():
    config = Config(test="suite", checks={"types*": "mypy", "lint": "ruff"})
    problems = [problem("lint", "Types (3.12)"), problem("lint"), problem("build"), None]
    assert [checks_entry(one, config) for one in problems] == ["mypy", "ruff", None, None]


def test_the_suite_is_the_configured_one_or_that_of_the_runner_that_failed(project):
    root = project.path
    assert suite_command(None, Config(), root) is None
    project.write({"go.mod": "", "package.json": '{"scripts": {"test": "jest"}}', "test_a.py": ""})
    found = [suite_command(problem(runner=runner), Config(), root) for runner in (None, "jest", "pytest")]
    assert found == ["go test ./...", "npm test", "python -m pytest -q"]
    assert suite_command(problem(runner="jest"), Config(test="suite"), root) == "suite"
