"""Check that the target passes with the patch, every time."""

from dataclasses import dataclass
from typing import Literal

from gateways.message import quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.verifier.reproduction import Reproduction
from lanes.verifier.results import error_in, is_green, listed, outcome
from state.markup import count
from state.models.receipt import Check

_NAME = "green-with-patch"


@dataclass(frozen=True)
class TargetRuns:
    check: Check
    summary: str
    whole_suite: SuiteResult | None = None
    """Its last run, where that was one of the whole command."""


def try_target(
    checkout: Checkout, command: str, tests: tuple[str, ...], before: Reproduction, times: int
) -> TargetRuns:
    only = () if before.needs_suite else tests
    for number in range(1, times + 1):
        run = checkout.run_tests(command, only)
        if failed := _objection(run, tests, before):
            return failed if number == 1 else TargetRuns(failed.check, f"{failed.summary} on run {number} of {times}")
    summary = f"passed {times} of {count(times, 'run')}"
    check = Check(name=_NAME, result="ok", detail=f"It {summary} with the patch.")
    return TargetRuns(check, summary, None if only else run)


def still_red_among_others(suite: SuiteResult, before: Reproduction) -> list[Check]:
    """Reject a target that still fails within the suite. The comparison would excuse it as already red."""
    if failed := [test for test in before.red if suite.outcomes.get(test) == "failed"]:
        detail = quoting("With the patch, this passes alone but fails within the whole suite", f"{listed(failed)}.")
        return [Check(name=_NAME, result="rejected", detail=detail, code=error_in(suite, failed[0]))]
    return []


def _objection(run: SuiteResult, tests: tuple[str, ...], before: Reproduction) -> TargetRuns | None:
    def found(summary: str, detail: str, is_patchs_fault: bool, test: str | None = None) -> TargetRuns:
        result: Literal["rejected", "unverified"] = "rejected" if is_patchs_fault else "unverified"
        return TargetRuns(Check(name=_NAME, result=result, detail=detail, code=error_in(run, test)), summary)

    ran_on_base = before.result in ("fails", "sometimes", "passes")
    if not run.started:
        return found("not run", "With the patch, the command did not start.", ran_on_base)
    if run.timed_out:
        return found("timed out", "With the patch, it did not finish within `test_timeout`.", ran_on_base)
    # Named or not, each case that was red has to pass.
    must_pass = list(dict.fromkeys([*before.red, *tests]))
    if failed := [test for test in must_pass if outcome(run, test) == "failed"]:
        return found("failed", quoting("With the patch, this fails", f"{listed(failed)}."), True, failed[0])
    if not tests and not is_green(run):
        return found("failed", f"With the patch, the command exits with {run.code}.", True)
    if unseen := [test for test in must_pass if outcome(run, test) != "passed"]:
        lost = [test for test in unseen if test in before.red or before.result == "passes"]
        what = "skipped" if outcome(run, (lost or unseen)[0]) == "skipped" else "not seen to run"
        detail = quoting(f"With the patch, this was {what}, and only a pass counts", f"{listed(lost or unseen)}.")
        return found(what, detail, bool(lost))
    return None
