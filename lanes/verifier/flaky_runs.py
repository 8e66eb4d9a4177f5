"""Run a flaky test's command as it is given, on the base and with a patch, as often as its rate calls for."""

import time
from collections.abc import Iterator
from dataclasses import replace

from gateways.clock import Deadline
from gateways.message import Message
from lanes.checkout import Checkout, SuiteResult
from lanes.verifier.proof_size import FAILURES_TO_SEE, passes_needed
from lanes.verifier.reproduction import Reproduction, describe_runs
from lanes.verifier.results import outcome
from lanes.verifier.target_passes import TargetRuns, objection_to, try_target
from state.config.project import Config
from state.markup import count
from state.models.receipt import Check

_NAME = "green-with-patch"
_MOST_RUNS = 1000
_MOST_RUNS_WITHOUT_A_FAILURE = 100
_SHARE_FOR_THE_BASE = 0.4
_SHARE_FOR_THE_PATCH = 0.75
"""Of the time that is left. The rest is for the whole suite."""
_RUNS_ALONE = 3
_RUNS_ALONE_AFTER_A_SEED = 8


def reproduce_flaky(
    checkout: Checkout, command: str, tests: tuple[str, ...], suite: str | None, deadline: Deadline
) -> Reproduction:
    """Measure how often the tests fail under `command`, and see whether they ever pass: there, alone or in `suite`."""
    runs: list[SuiteResult] = []
    red: list[SuiteResult] = []
    for _ in _runs_that_fit(_MOST_RUNS, deadline.remaining * _SHARE_FOR_THE_BASE):
        runs.append(run := checkout.run_tests(command))
        if any(outcome(run, test) == "failed" for test in tests):
            red.append(run)
        elif not _has_passed(run, tests):
            return replace(describe_runs([run], tests, needs_suite=False), run=run, needs_suite=True)
        if len(red) == FAILURES_TO_SEE or (not red and len(runs) == _MOST_RUNS_WITHOUT_A_FAILURE):
            break
    if not red:
        return replace(describe_runs(runs, tests, needs_suite=False), run=runs[-1], needs_suite=True)
    summary = f"failed {len(red)} of {count(len(runs), 'run')}"
    others = _other_runs(checkout, suite, tests, _runs_alone(command))
    can_pass = len(red) < len(runs) or any(_has_passed(run, tests) for run in others)
    doubt = "" if can_pass else " It passed in no other run either, so it is judged as a test that is broken."
    cases = dict.fromkeys(case for test in tests for run in red for case in run.tests_named(test))
    return Reproduction(
        "fails",
        f"It {summary} on the base.{doubt}",
        command,
        red[-1].reading.excerpt,
        summary,
        red=tuple(case for case in cases if any(run.outcomes.get(case) == "failed" for run in red)),
        needs_suite=True,
        run=red[-1],
        passes_needed=passes_needed(len(red), len(runs)),
        is_flaky=can_pass,
    )


def try_flaky_target(
    checkout: Checkout, command: str, tests: tuple[str, ...], before: Reproduction, config: Config, deadline: Deadline
) -> TargetRuns:
    """Run it until the passes are proof, or no more fit. Then run it alone, where a patch may have moved the fault."""
    needed, passed, run = max(before.passes_needed, config.verify_runs), 0, None
    for passed in _runs_that_fit(min(needed, _MOST_RUNS), deadline.remaining * _SHARE_FOR_THE_PATCH):
        run = checkout.run_tests(command)
        if failed := objection_to(run, tests, before, checkout.tree.absent_submodules()):
            return TargetRuns(failed.check, f"{failed.summary} on run {passed} of {needed}")
    summary = f"passed {passed} of {count(passed, 'run')}"
    if passed < needed:
        remedy = f"The limit is {_MOST_RUNS:,}." if needed > _MOST_RUNS else "Allow more time."
        detail = (
            f"It {summary} with the patch, but so might an unfixed test that {before.summary}. "
            f"Proof takes {needed:,} passes, and no more fit. {remedy}"
        )
        return TargetRuns(Check(name=_NAME, result="unverified", detail=detail), summary, run)
    if config.test and before.is_flaky:
        alone = try_target(checkout, config.test, tests, replace(before, needs_suite=False), _runs_alone(command))
        if alone.check.result != "ok":
            detail = Message("It passes under that command, but not alone. ") + alone.check.detail
            return TargetRuns(alone.check.but(detail=detail), f"{summary}; alone, {alone.summary}")
    odds = " An unfixed test would do that less than once in 100 tries." if before.passes_needed else ""
    return TargetRuns(Check(name=_NAME, result="ok", detail=f"It {summary} with the patch.{odds}"), summary, run)


def _runs_that_fit(most: int, seconds: float) -> Iterator[int]:
    """Count from 1, and stop before a run that would end too late at the pace so far."""
    began = time.monotonic()
    for number in range(1, most + 1):
        if number > 1 and (time.monotonic() - began) * number / (number - 1) > seconds:
            return
        yield number


def _runs_alone(command: str) -> int:
    """Under a command that sets no seed, each of its own runs has had another."""
    return _RUNS_ALONE_AFTER_A_SEED if "seed" in command.lower() else _RUNS_ALONE


def _other_runs(checkout: Checkout, suite: str | None, tests: tuple[str, ...], alone: int) -> Iterator[SuiteResult]:
    """Run the tests in the project's usual ways, without what the failing runs left behind."""
    if suite:
        checkout.tree.switch(checkout.tree.commit)
        checkout.set_up()
        yield checkout.run_tests(suite, tests, hash_seed=1)
        yield checkout.run_tests(suite)
        yield from (checkout.run_tests(suite, tests, hash_seed=seed) for seed in range(2, alone + 1))


def _has_passed(run: SuiteResult, tests: tuple[str, ...]) -> bool:
    return all(outcome(run, test) == "passed" for test in tests)
