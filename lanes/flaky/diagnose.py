"""Run the experiments on one test, the cheapest first, until one explains it or the time is up."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from gateways.errors import OutOfTimeError
from lanes.checkout import Checkout, CheckoutFactory, SuiteResult
from lanes.checkout.test_id_match import is_file
from lanes.flaky.alone import SeedSearch, in_other_time_zones, twice_in_one_process, under_load
from lanes.flaky.conditions import SUPPORTED_RUNNERS, CommandWriter, Conditions
from lanes.flaky.counted_runs import CountedRuns
from lanes.flaky.explanation import Explanation
from lanes.flaky.order import OrderSearch
from lanes.verifier.results import error_in, outcome
from state.markup import count, one_line
from state.models.cause import RootCause
from state.models.flaky import LONGEST_SUMMARY

log = logging.getLogger(__name__)

RUNS_ALONE = 60
"""Enough to see a failure that comes once in 20 runs, 19 times in 20."""
_FIRST_RUNS_ALONE = 8
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Diagnosis:
    test: str
    result: Literal["flaky", "always-fails", "never-fails", "missing", "cannot-run"]
    summary: str
    runs: int = 0
    failed: int = 0
    cause: RootCause | None = None
    command: str | None = None
    """Made it fail every time."""
    likeliest_command: str | None = None
    """For a flaky test: the command under which it failed most often, and so the one to judge a fix by."""
    ran_out_of_time: bool = False
    last_failure: SuiteResult | None = None


def diagnose(checkouts: CheckoutFactory, commit: str, suite: str, test: str, runs_alone: int = RUNS_ALONE) -> Diagnosis:
    """Experiment until the checkouts' deadline. `suite` is the project's test command. Raises SetupError."""
    runs, found, is_late = None, None, False
    try:
        with checkouts.checkout(commit) as checkout:
            checkout.set_up()
            if isinstance(first := _first_run(checkout, suite, test), Diagnosis):
                return first
            runs = first
            for found in filter(None, experiments(runs, runs_alone)):
                if not found.is_last_resort:
                    break
    except OutOfTimeError:
        is_late = True
    if runs is None:
        return Diagnosis(test, "cannot-run", "Time ran out before its first run ended.", ran_out_of_time=True)
    diagnosis = _explained(test, runs, found) if found else _unexplained(test, runs, is_late=is_late)
    return replace(diagnosis, runs=runs.runs, failed=runs.failed, last_failure=runs.last_failure)


def _first_run(checkout: Checkout, suite: str, test: str) -> CountedRuns | Diagnosis:
    """Learn the test's runner and its exact name, or why there can be no experiment."""
    checkout.run("true")  # The first command brings in the user's packages, which must not pass for a test's files.
    files = checkout.tree.not_in_git()
    run = checkout.run_tests(suite, [test])
    cases = [case for case in run.tests_named(test) if run.outcomes[case] != "skipped"]
    if run.timed_out and not cases:
        return Diagnosis(test, "cannot-run", "Its first run did not finish within `test_timeout`.")
    if any(map(is_file, cases)) or (not cases and run.code and not (run.is_reported and run.outcomes)):
        error = error_in(run, next(iter(cases), None)) or f"exit code {run.code}"
        return Diagnosis(test, "cannot-run", f"`{suite}` did not get as far as this test: {error}")
    if not run.is_reported or run.runner is None or run.runner not in SUPPORTED_RUNNERS:
        return Diagnosis(test, "cannot-run", f"Experiments need pytest, Go, Jest or Vitest, and `{suite}` ran none.")
    if outcome(run, test) == "skipped":
        return Diagnosis(test, "cannot-run", "It is skipped here.")
    if not cases:
        return Diagnosis(test, "missing", f"It does not exist: `{suite}` has no such test.")
    runs = CountedRuns(checkout, CommandWriter(run.runner, suite, tuple(cases), run.pytest), files)
    runs.count(run)
    return runs


def experiments(runs: CountedRuns, runs_alone: int) -> Iterator[Explanation | None]:
    """Make each experiment that can still tell something, and yield what it found."""
    seeds = SeedSearch(runs)
    yield seeds.repeat(min(runs_alone, _FIRST_RUNS_ALONE))
    if seeds.failing and seeds.passing:
        # It comes and goes with nothing changed, so one run in another order or zone would show nothing.
        yield under_load(runs)
        return
    if not (seeds.failing or seeds.passing):
        return
    fails_alone = bool(seeds.failing)
    order = OrderSearch(runs, fails_alone=fails_alone)
    yield order.in_own_file()
    yield in_other_time_zones(runs, fails_alone=fails_alone)
    yield None if fails_alone else twice_in_one_process(runs)
    yield order.in_whole_orders()
    yield None if fails_alone else under_load(runs)
    yield order.in_pairs()
    if runs.failed < runs.runs:
        yield seeds.repeat(runs_alone)


def _explained(test: str, runs: CountedRuns, found: Explanation) -> Diagnosis:
    command = runs.commands.under(found.failing)
    steady = command if found.fails_every_time else None
    # The summary leads a draft, where nothing has named the test yet.
    function, bracket, parameters = test.partition("[")
    name = one_line(function.rpartition("::")[2] + bracket + parameters, _LONGEST_NAME)
    cause = found.cause.but(summary=one_line(name + found.cause.summary.removeprefix("It"), LONGEST_SUMMARY))
    return Diagnosis(test, "flaky", cause.summary, cause=cause, command=steady, likeliest_command=command)


def _unexplained(test: str, runs: CountedRuns, *, is_late: bool) -> Diagnosis:
    late = " Time ran out before every experiment was made." if is_late else ""
    total, alone = count(runs.runs, "run"), runs.commands.under(Conditions())
    if not (runs.results or is_late):
        return Diagnosis(test, "cannot-run", f"`{alone}` does not run it. Name a command that starts the runner.")
    if not runs.failed:
        return Diagnosis(test, "never-fails", f"It never failed here, in {total}.{late}", ran_out_of_time=is_late)
    if runs.failed == runs.runs:
        summary = f"It always fails here, in {total}, so it is broken and not flaky.{late}"
        return Diagnosis(
            test, "always-fails", summary, command=alone if runs.results else None, ran_out_of_time=is_late
        )
    summary = f"It failed {runs.failed} of {total}, and no order, seed, time zone or load was shown to decide it.{late}"
    in_suite = runs.results.get(runs.commands.suite, [])
    likeliest = runs.commands.suite if sum(in_suite) == runs.failed else alone
    return Diagnosis(test, "flaky", summary, likeliest_command=likeliest, ran_out_of_time=is_late)
