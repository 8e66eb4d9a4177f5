import pytest

from state.models.reading import Tally
from tests.triage.readers.support import actions_log, reading, step

NO_GO_FILES = "?   \tshop/cmd\t[no test files]"
NO_GRADLE_SOURCE = "> Task :docs:test NO-SOURCE"


def job(output, *, failed=False):
    return reading(actions_log(step("make test", output, failed=failed)))


@pytest.mark.parametrize(
    "output",
    [
        "=== no tests ran in 0.01s ===",
        "Ran 0 tests in 0.000s\n\nNO TESTS RAN",
        "  0 passing (0ms)",
        "No tests found, exiting with code 0",
        "No test files found, exiting with code 0",
        " NX   No tasks were run",
        " WARNING  No tasks were executed as part of this run.",
        'No projects matched the filters in "/src"',
        "[INFO] No tests to run.",
        "[INFO] Tests are skipped.",
        "bun test v1.5.0 (9749a871a)\nNo tests found!",
        "error: No test modules found",
        "No tests were found!!!",
        "No tests executed!",
        "No test is available in shop.dll. Make sure that test discoverer & executors are registered",
        "00:00 +0: No tests ran.",
        "testing: warning: no tests to run\nPASS\nok  \tshop\t0.1s [no tests to run]",
        NO_GO_FILES,
        NO_GRADLE_SOURCE,
    ],
)
def test_a_run_with_no_tests_counts_zero(output):
    assert job(output).tally == Tally()


@pytest.mark.parametrize(
    ("output", "tally"),
    [
        (f"{NO_GO_FILES}\nok  \tshop\t0.1s", None),
        (f"{NO_GRADLE_SOURCE}\n> Task :app:test", None),
        ("=== no tests ran in 0.01s ===\nok  \tshop\t0.1s", None),
        ("No tests found, exiting with code 0\n  2 passing (1ms)", Tally(passed=2)),
        ("compiled", None),
        ("✅ links\n5 tests passed, 0 failed.", None),
    ],
)
def test_an_empty_package_does_not_speak_for_the_others(output, tally):
    assert job(output).tally == tally


def test_a_build_that_broke_after_an_empty_module_has_no_tally():
    assert job("[INFO] No tests to run.\n[ERROR] A.java:[1,2] cannot find symbol", failed=True).tally is None
    assert job("No tests found, exiting with code 1", failed=True).tally == Tally()
