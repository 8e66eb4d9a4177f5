import shlex

import pytest

from lanes.fixers.fix_modes.calls import Call, read_record
from lanes.fixers.fix_modes.tools import fixes_for
from state.models.reading import Failure
from triage.plan.fixable import has_fix_mode

SPOTLESS = "Failed to execute goal com.diffplug.spotless:spotless-maven-plugin"


def fixing(command, failure=""):
    tool, *arguments = shlex.split(command)
    fixes = fixes_for([Call(tool, tuple(arguments), (tool,))], failure)
    return [shlex.join(call.arguments) for fix in fixes for call in fix.calls if call.program[-1] == tool]


@pytest.mark.parametrize(
    ("command", "failure", "expected"),
    [
        ("ruff check --unsafe-fixes --diff -- a.py", "", ["check --fix --no-unsafe-fixes -- a.py"]),
        ("ruff check format", "", ["check format --fix --no-unsafe-fixes"]),
        ("ruff check --exit-zero .", "", []),
        ("ruff format --check check", "", ["format check"]),
        ("eslint --max-warnings=0 .", "", ["--max-warnings=0 . --fix"]),
        ("biome lint --unsafe", "", ["lint --write"]),
        ("biome migrate", "", []),
        ("pre-commit autoupdate", "", []),
        ("cargo +nightly fmt --check", "", ["+nightly fmt"]),
        ("cargo test fmt", "", []),
        ("mvn -B -pl core -Pci verify", SPOTLESS, ["-B -pl core -Pci spotless:apply"]),
        ("mvn verify", "There are test failures", []),
        ("gradle -Pci check", "task ':spotlessJavaCheck'", ["-Pci --offline spotlessApply"]),
        ("uv sync --locked", "No solution found", []),
        ("uv sync --project a -U", "The lockfile at `uv.lock` needs to be updated", ["lock --project a"]),
        ("poetry install", "Run `poetry lock [--no-update]` to fix the lock file.", ["lock --no-update"]),
        (
            "yarn install --immutable",
            "YN0028: The lockfile would have been modified",
            ["install --mode=update-lockfile"],
        ),
    ],
)
def test_a_checking_call_becomes_a_fixing_one(command, failure, expected):
    assert fixing(command, failure) == expected


def test_a_log_that_advises_a_command_starts_nothing():
    assert fixes_for([], "Your lockfile needs to be updated. Run `ruff check --fix` and `yarn upgrade`.") == []


def test_a_damaged_record_is_dropped():
    assert read_record("cnVmZg==") is None


@pytest.mark.parametrize(
    ("failure_class", "runner", "message", "expected"),
    [
        ("lint", "prettier", "a.js", True),
        ("lint", None, "Process completed with exit code 1.", True),
        ("lint", "mypy", "a.py:3: error: no", False),
        ("dependency", "npm", "npm error `npm ci` can only install packages when", True),
        ("dependency", "npm", "npm error notarget No matching version found", False),
        ("test", "pytest", "assert 'missing go.sum entry' in out", False),
    ],
)
def test_which_failures_may_have_a_fix_mode(failure_class, runner, message, expected):
    assert has_fix_mode(Failure(failure_class=failure_class, runner=runner, message=message)) == expected
