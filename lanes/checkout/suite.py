"""Read the result of a test command from its reports, its output and its exit code."""

import io
import os
from collections import Counter
from typing import BinaryIO

from gateways.process import Finished
from gateways.secrets import redact
from lanes.checkout.results import SuiteResult, TestOutcome
from lanes.checkout.runners import RUNNERS
from lanes.checkout.runners.protocol import SuiteRun
from lanes.checkout.runners.pytest import PytestSession
from lanes.checkout.test_id_match import TestIdIndex, go_parents, stable_id
from state.config.project import Config
from state.models.reading import Reading, Tally
from triage import readers
from triage.readers.start_failure import could_not_start
from triage.readers.text import plain

_OUTPUT_BYTES_AT_EACH_END = 100_000
_UNITTEST_LOADER = "unittest.loader."


def read_suite_result(command: str, run: SuiteRun, done: Finished, log: BinaryIO, config: Config) -> SuiteResult:
    log.seek(0)
    opening = log.read(8000)
    log.seek(0)
    from_log = readers.read(log, known_red=done.code != 0, patterns=config.patterns)
    reported = {name: found for name, runner in RUNNERS.items() if (found := runner.read(run, from_log))}
    reading = readers.combine(list(reported.values())) if reported else from_log
    if done.code and not reading.failures:
        # Another step of the command failed, or the runner did outside any test.
        others = tuple(failure.but(test=None) for failure in from_log.failures)
        reading = reading.but(
            outcome="failed", failures=others, failure_class=from_log.failure_class, excerpt=from_log.excerpt
        )
    elif not done.code and not any(failure.test for failure in reading.failures):
        reading = reading.but(outcome="passed", failures=(), failure_class="none", excerpt="")
    output = _output(log)
    if not reported and reading.tally is None and _UNITTEST_LOADER in output:
        # unittest goes on after a module that does not load. Read as a failing test, it leaves the totals whole.
        as_tests = output.replace(_UNITTEST_LOADER, "module.").encode()
        reading = reading.but(tally=readers.read(io.BytesIO(as_tests), known_red=True).tally)
    if done.timed_out:
        reading = reading.but(tally=None, names_every_test=False)
    outcomes = _outcomes(reading)
    runner = next(iter(reported), None) or next((failure.runner for failure in reading.failures), None)
    if run.only and runner in RUNNERS and reported:
        index = TestIdIndex(outcomes)
        reading = _without_deselected(reading, {test for spelled in run.only for test in index.find(spelled)})
        outcomes = _outcomes(reading)
        command = str(RUNNERS[runner].select(command, _as_typed(runner, run, index)) or command)
    started = bool(outcomes) or not could_not_start(done.code, opening, in_fresh_checkout=True)
    return SuiteResult(
        command,
        done.code,
        done.timed_out,
        started,
        runner,
        outcomes,
        reading,
        bool(reported),
        output,
        PytestSession.of(run),
    )


def _output(log: BinaryIO) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    start = log.read(_OUTPUT_BYTES_AT_EACH_END)
    log.seek(max(size - _OUTPUT_BYTES_AT_EACH_END, len(start)))
    return redact(plain((start + log.read()).decode(errors="replace")))


def _outcomes(reading: Reading) -> dict[str, TestOutcome]:
    """Map each test to its outcome. Where two share a name, the worse stands."""
    failed = [failure.test for failure in reading.failures if failure.test]
    failed += [parent for test in failed for parent in go_parents(test)]
    outcomes: dict[str, TestOutcome] = {stable_id(test): "passed" for test in (*reading.passed, *reading.flaky)}
    outcomes.update((stable_id(test), "skipped") for test in reading.skipped)
    outcomes.update((stable_id(test), "failed") for test in failed)
    return outcomes


def _without_deselected(reading: Reading, chosen: set[str]) -> Reading:
    """Drop the unselected tests, which Jest and Vitest report as skipped."""
    reading = reading.but(skipped=tuple(test for test in reading.skipped if stable_id(test) in chosen))
    counts = Counter(_outcomes(reading).values())
    tally = reading.tally and Tally(passed=reading.tally.passed, failed=reading.tally.failed, skipped=counts["skipped"])
    return reading.but(tally=tally, names_every_test=False)


def _as_typed(runner: str, run: SuiteRun, index: TestIdIndex) -> list[str]:
    """Spell the selected tests for a command line. pytest takes only its own spelling."""
    if runner != "pytest":
        return list(run.only)
    typed: list[str] = []
    for spelled in run.only:
        found = index.find(spelled)
        is_its_own = not found or all(test.startswith(spelled) for test in found)
        typed += [spelled] if is_its_own else [test if "[" in spelled else test.partition("[")[0] for test in found]
    return list(dict.fromkeys(typed))
