"""Find out whether the target fails on the base."""

from dataclasses import dataclass

from gateways.message import quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.verifier.results import error_in, is_green, listed, outcome, tests_with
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

    @property
    def check(self) -> Check:
        return Check(name="red-on-base", result="ok" if self.result == "fails" else "unverified", detail=self.detail)


def reproduce(
    checkout: Checkout, command: str, tests: tuple[str, ...], times: int
) -> tuple[Reproduction, SuiteResult | None]:
    """Run the target on the base. Also return a run of the whole suite, if one was made."""
    runs = _repeat(checkout, command, tests, tests, times)
    if tests and runs[0].started and not any(_is_red(run, tests) for run in runs) and runs[0].outcomes:
        together = checkout.run_tests(command)
        if not together.timed_out and _is_red(together, tests):
            runs = [together, *_repeat(checkout, command, tests, (), times - 1)]
            return _describe(runs, tests, needs_suite=True), runs[-1]
        return _describe(runs, tests, needs_suite=False), together
    return _describe(runs, tests, needs_suite=False), None if tests else runs[-1]


def _repeat(
    checkout: Checkout, command: str, tests: tuple[str, ...], only: tuple[str, ...], times: int
) -> list[SuiteResult]:
    """Run up to `times` times, until more runs could not change the answer or would only time out again."""
    runs: list[SuiteResult] = []
    while len(runs) < times:
        runs.append(run := checkout.run_tests(command, only))
        is_absent = bool(tests) and not any(outcome(run, test) in ("passed", "failed") for test in tests)
        if not run.started or run.timed_out or is_absent or len({_is_red(run, tests) for run in runs}) > 1:
            break
    return runs


def _is_red(run: SuiteResult, tests: tuple[str, ...]) -> bool:
    return any(outcome(run, test) == "failed" for test in tests) if tests else not is_green(run)


def _describe(runs: list[SuiteResult], tests: tuple[str, ...], *, needs_suite: bool) -> Reproduction:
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
    absent = tuple(test for test in tests if outcome(last, test) not in ("passed", "failed"))
    return Reproduction(result, detail, last.command, red_runs[0].reading.excerpt, summary, red, absent, needs_suite)


def _not_red(runs: list[SuiteResult], tests: tuple[str, ...]) -> Reproduction:
    last = runs[-1]
    unseen = [test for test in tests if outcome(last, test) != "passed"]
    if not unseen:
        summary = f"passed {len(runs)} of {count(len(runs), 'run')}"
        return Reproduction("passes", f"It {summary} on the base.", last.command, summary=summary)
    if all(outcome(last, test) == "skipped" for test in unseen):
        return Reproduction("missing", f"The base skips {listed(unseen)} here.", last.command, summary="skipped")
    detail = f"The command did not report {listed(unseen)} on the base. Check the test's name and the command."
    return Reproduction("missing", detail, last.command, last.reading.excerpt, "not found")
