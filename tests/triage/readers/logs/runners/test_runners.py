import random
import subprocess
import sys

import pytest

from state.models.reading import Tally
from tests.triage.readers.logs.runners import (
    samples_bun_deno_swift_dart,
    samples_compiled,
    samples_javascript,
    samples_jvm,
    samples_scripting,
)
from tests.triage.readers.support import actions_log, messages, reading, step
from triage.readers.logs.runners import RUNNER_READERS
from triage.readers.logs.runners.mocha import read_mocha

SAMPLES = samples_compiled.SAMPLES | samples_javascript.SAMPLES | samples_jvm.SAMPLES | samples_scripting.SAMPLES
SAMPLES |= samples_bun_deno_swift_dart.SAMPLES
each_sample = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
GREEN = {
    "unittest": "..\nRan 2 tests in 0.001s\n\nOK",
    "jest": "PASS a.test.js\nTest Suites: 1 passed, 1 total\nTests:       2 passed, 2 total",
    "vitest": " Test Files  1 passed (1)\n      Tests  2 passed (2)",
    "mocha": "  2 passing (3ms)",
    "playwright": "Running 2 tests using 1 worker\n··\n  2 passed (1.2s)",
    "go": "--- PASS: TestA (0.00s)\n--- PASS: TestB (0.00s)\nPASS\nok  \tshop\t0.1s",
    "cargo": "running 2 tests\ntest result: ok. 2 passed; 0 failed; 0 ignored",
    "maven": "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0",
    "rspec": "2 examples, 0 failures",
    "minitest": "2 runs, 2 assertions, 0 failures, 0 errors, 0 skips",
    "phpunit": "OK (2 tests, 2 assertions)",
    "dotnet": "Passed!  - Failed:     0, Passed:     2, Skipped:     0, Total:     2, Duration: 9 ms",
    "ctest": "100% tests passed, 0 tests failed out of 2",
    "googletest": "[==========] 2 tests from 1 test suite ran. (0 ms total)\n[  PASSED  ] 2 tests.",
}


def red_job(lines):
    return reading(actions_log(step("make test", "\n".join(lines), failed=True)))


@each_sample
def test_reads_exactly_what_the_runner_reported(sample):
    result = red_job(sample.lines)
    assert messages(result) == sample.failing
    assert [failure.runner for failure in result.failures] == [sample.runner] * len(sample.failing)
    assert (result.flaky, result.passed, result.skipped) == (sample.flaky, sample.passed, sample.skipped)
    assert result.tally == sample.counts


@each_sample
def test_no_other_runner_claims_it(sample):
    claims = {f.runner for read in RUNNER_READERS for run in read(sample.lines) for f in run.failures}
    assert claims - ({"googletest"} if sample.runner == "ctest" else set()) == {sample.runner}


@pytest.mark.parametrize("output", GREEN.values(), ids=GREEN)
def test_a_green_suite_passes_with_its_tally(output):
    result = reading(output)
    assert (result.outcome, result.tally) == ("passed", Tally(passed=2))


def test_a_problem_matchers_mark_hides_nothing():
    sample = SAMPLES["go -v with parallel subtests"]
    marked = [f"##[error]{line}" if "_test.go" in line else line for line in sample.lines]
    assert messages(red_job(marked)) == sample.failing


def test_a_deep_stack_leaves_its_cause_in_the_excerpt():
    frames = [f"\tat shop.Cart.step{n}(Cart.java:{n})" for n in range(60)]
    title = "[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< ERROR!"
    result = red_job([title, "shop.Broken: wrapped", *frames, "Caused by: java.io.IOException: closed", *frames])
    assert "Caused by: java.io.IOException: closed" in result.excerpt


def test_what_mochas_tests_print_is_no_error_of_the_step():
    noise = "curl: (6) Could not resolve host: registry.example"
    lines = ["", "  cart", "    ✔ adds", noise, "    ✔ retries", "  2 passing (3ms)"]
    assert [run.span for run in read_mocha(lines)] == [range(2, 6)]


def test_mocha_does_not_start_at_another_runners_tick():
    jest = ["PASS a.test.js", "  ✓ adds", "Test Suites: 1 passed, 1 total", "Tests:       1 passed, 1 total"]
    assert reading("\n".join([*jest, "  cart", "    ✔ signs", "  1 passing (3ms)"])).tally == Tally(passed=2)


@pytest.mark.parametrize(
    ("lines", "failing"),
    [(["not ok - adds"], "adds"), (["ok starts", "not ok adds"], "adds"), (["not ok to deploy today"], None)],
)
def test_tap_needs_no_numbers(lines, failing):
    assert list(messages(red_job(lines))) == [failing]


def test_the_real_unittest(tmp_path):
    (tmp_path / "test_cart.py").write_text(
        "import unittest\n"
        "class Cart(unittest.TestCase):\n"
        "    def test_fine(self): pass\n"
        "    def test_rows(self):\n"
        "        with self.subTest(n=1): self.assertEqual(1, 3)\n"
    )
    done = subprocess.run([sys.executable, "-m", "unittest", "-v"], cwd=tmp_path, capture_output=True, text=True)
    result = reading(done.stderr)
    assert messages(result) == {"test_cart.Cart.test_rows": "AssertionError: 1 != 3"}
    assert result.passed == ("test_cart.Cart.test_fine",)


@each_sample
def test_mangled_output_gives_well_formed_runs(sample):
    chance = random.Random(sample.text)
    strays = [line for other in SAMPLES.values() for line in other.lines]
    for _ in range(25):
        lines = list(sample.lines)
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(lines) + 1)
            line = "".join(lines[at : at + 1])
            cut, stray = line[: chance.randrange(len(line) + 1)], chance.choice(strays)
            lines[at : at + chance.randint(1, 3)] = chance.choice([[], [""], [cut], [line] * 2, [stray]])
        for run in (run for read in RUNNER_READERS for run in read(lines)):
            assert 0 <= run.span.start <= run.span.stop <= len(lines)
            assert all(failure.message for failure in run.failures)
