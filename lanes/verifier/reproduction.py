"""Find out whether the target fails on the base."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gateways.message import Message, quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.verifier import set_order
from lanes.verifier.results import error_in, has_passed, is_green, listed, outcome, tests_with
from lanes.verifier.same_error import names_an_exception
from lanes.verifier.same_failure import CiFailure
from state.markup import count
from state.models.receipt import Check
from state.models.work import Reproduced


@dataclass(frozen=True)
class Reproduction:
    result: Reproduced
    detail: str
    command: str = ""
    excerpt: str = ""
    summary: str = "not run"
    """For the receipt, such as "failed 3 of 3 runs"."""
    red: tuple[str, ...] = ()
    """Each test or case of the target that failed in every run, as the runner spells it."""
    absent: tuple[str, ...] = ()
    """The named tests that the base does not run."""
    needs_suite: bool = False
    """The named tests fail only among the others, so only the whole suite can judge them."""
    run: SuiteResult | None = None
    """The last run of the target."""
    hash_seed: int | None = None
    """The PYTHONHASHSEED that makes it fail every time, if it passes under others."""
    is_compared: bool = True
    """False where CI left nothing to compare the failure with."""
    passes_needed: int = 0
    """For a flaky target: the passes that would show it to be fixed."""
    is_flaky: bool = False
    """The target is said to be flaky, and the base was seen both to fail and to pass."""

    @property
    def check(self) -> Check:
        is_ok = self.result == "fails" and self.is_compared
        return Check(name="red-on-base", result="ok" if is_ok else "unverified", detail=self.detail)


@dataclass(frozen=True)
class _BaseRuns:
    checkout: Checkout
    command: str
    tests: tuple[str, ...]
    in_ci: CiFailure | None

    def shows_it(self, run: SuiteResult) -> bool:
        is_red = _is_red(run, self.tests)
        return is_red and (self.in_ci is None or self.in_ci.match(run, self.tests).result != "differs")

    def repeat(self, only: tuple[str, ...], seeds: Iterable[int]) -> list[SuiteResult]:
        """Run under each hash seed, until more runs could not change the answer or would only time out again."""
        runs: list[SuiteResult] = []
        for seed in seeds:
            runs.append(run := self.checkout.run_tests(self.command, only, hash_seed=seed))
            is_absent = bool(self.tests) and not any(_has_run(run, test) for test in self.tests)
            differs = _is_red(run, self.tests) and not self.shows_it(run)
            if not run.started or run.timed_out or is_absent or differs or len(set(map(self.shows_it, runs))) > 1:
                break
        return runs

    def under_one_seed(self, runs: list[SuiteResult], times: int) -> tuple[int, list[SuiteResult]] | None:
        """Look for a hash seed under which a failure that `runs` did not always show is steady."""
        runs = list(runs)
        passes = all(outcome(runs[-1], test) == "passed" for test in self.tests)
        for seed in set_order.further_seeds(runs[-1], len(runs)) if self.tests and passes else ():
            if not any(map(self.shows_it, runs)):
                runs += self.repeat(self.tests, [seed])
        seed, red = next(((seed, run) for seed, run in enumerate(runs, 1) if self.shows_it(run)), (0, None))
        if red is None or not set_order.may_matter_in(red):
            return None
        again = self.repeat(self.tests, [seed] * times)
        return (seed, again) if all(map(self.shows_it, again)) else None


def reproduce(
    checkout: Checkout, command: str, tests: tuple[str, ...], times: int, in_ci: CiFailure | None = None
) -> tuple[Reproduction, SuiteResult | None]:
    """Run the target on the base. Also return a run of the whole suite, if one was made."""
    base, seeds = _BaseRuns(checkout, command, tests, in_ci), set_order.seeds(times)
    runs, needs_suite, seed = base.repeat(tests, seeds), False, None
    suite = None if tests and runs[-1].is_reported else runs[-1]
    if not all(map(base.shows_it, runs)) and (steady := base.under_one_seed(runs, times)):
        seed, runs = steady
    elif suite is None and runs[0].outcomes and not any(map(base.shows_it, runs)):
        suite = checkout.run_tests(command, hash_seed=seeds[0])
        if needs_suite := not suite.timed_out and base.shows_it(suite):
            runs = [suite, *base.repeat((), seeds[1:])]
            suite = runs[-1]
    found = replace(describe_runs(runs, tests, needs_suite=needs_suite), run=runs[-1], hash_seed=seed)
    if seed:
        found = replace(found, detail=f"{found.detail} It depends on the order of a set, so PYTHONHASHSEED={seed}.")
    return (_compared(found, runs, tests, in_ci) if in_ci else found), suite


def _compared(found: Reproduction, runs: list[SuiteResult], tests: tuple[str, ...], in_ci: CiFailure) -> Reproduction:
    """Let a failure count only if it is CI's."""
    last = runs[-1]
    if found.result == "missing" and last.reading.failures:
        # The test may be there, behind an error that stops the runner from reaching it.
        errors = [f for f in last.reading.failures if in_ci.need_only_here(f)]
        errors = errors or [f for f in last.reading.failures if names_an_exception(f) and not last.outcomes]
        matches = [in_ci.difference(in_ci.failures[0], errors)] if errors else []
    else:
        matches = [in_ci.match(run, tests) for run in runs if found.result != "cannot-run" and _is_red(run, tests)]
    differing = [match for match in matches if match.result == "differs"]
    if not matches:
        return found
    if len(differing) == len(matches):
        return Reproduction("differs", differing[0].detail, last.command, last.reading.excerpt, "failed differently")
    if differing:
        detail = Message("Only some runs failed as CI did. ") + differing[0].detail
        return replace(found, result="sometimes", detail=detail)
    return replace(found, detail=f"{found.detail} {matches[0].detail}".strip(), is_compared=matches[0].result == "same")


def _is_red(run: SuiteResult, tests: tuple[str, ...]) -> bool:
    return any(outcome(run, test) == "failed" for test in tests) if tests else not is_green(run)


def _has_run(run: SuiteResult, test: str) -> bool:
    return outcome(run, test) == "failed" or has_passed(run, test)


def describe_runs(runs: list[SuiteResult], tests: tuple[str, ...], *, needs_suite: bool) -> Reproduction:
    last = runs[-1]
    if not last.started:
        why = quoting("The command did not start", error_in(last) or last.command)
        return Reproduction("cannot-run", why, last.command)
    if last.timed_out:
        detail = "It did not finish on the base within `test_timeout`."
        return Reproduction("cannot-run", detail, last.command, last.reading.excerpt, "timed out")
    red_runs = [run for run in runs if _is_red(run, tests)]
    if not red_runs:
        return _not_red(runs, tests)
    cases = [case for test in tests for case in last.tests_named(test)] if tests else last.outcomes
    red = tuple(case for case in dict.fromkeys(cases) if all(run.outcomes.get(case) == "failed" for run in runs))
    named_red = [test for test in tests if all(outcome(run, test) == "failed" for run in runs)]
    is_steady = len(red_runs) == len(runs) and bool(named_red if tests else red or not tests_with(last, "failed"))
    summary = f"failed {len(red_runs)} of {count(len(runs), 'run')}"
    subject = listed(named_red) if 0 < len(named_red) < len(tests) else "It"
    where = ", within the whole suite but not alone" if needs_suite else ""
    detail = f"{subject} {summary} on the base{where}."
    if not is_steady:
        detail += " A failure that comes and goes cannot judge a patch."
    result: Reproduced = "fails" if is_steady else "sometimes"
    absent = tuple(test for test in tests if not _has_run(last, test))
    return Reproduction(result, detail, last.command, red_runs[0].reading.excerpt, summary, red, absent, needs_suite)


def _not_red(runs: list[SuiteResult], tests: tuple[str, ...]) -> Reproduction:
    last = runs[-1]
    unseen = [test for test in tests if not _has_run(last, test)]
    if not unseen:
        summary = f"passed {len(runs)} of {count(len(runs), 'run')}"
        is_named = all(outcome(last, test) for test in tests)
        doubt = "" if is_named else " The command names only failures, so the test may also be missing."
        return Reproduction("passes", f"It {summary} on the base.{doubt}", last.command, summary=summary)
    if all(outcome(last, test) == "skipped" for test in unseen):
        return Reproduction("missing", f"The base skips {listed(unseen)} here.", last.command, summary="skipped")
    detail = f"The command did not report {listed(unseen)} on the base. Check the test's name and the command."
    return Reproduction("missing", detail, last.command, last.reading.excerpt, "not found")
