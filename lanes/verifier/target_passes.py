"""Check that the target passes with the patch, every time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from gateways.message import quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.checkout.test_id_match import is_file
from lanes.verifier import set_order
from lanes.verifier.missing_needs import outside_need
from lanes.verifier.reproduction import Reproduction
from lanes.verifier.results import error_in, failures_of, is_green, listed, outcome, passed_once
from lanes.verifier.totals import has_more_runs, objection_to_totals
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
    seeds = set_order.seeds(times, before.hash_seed)
    times = len(seeds)
    for number, seed in enumerate(seeds, 1):
        run = checkout.run_tests(command, only, hash_seed=seed)
        whole_suite = None if only and (run.is_reported or run.timed_out) else run
        if failed := objection_to(run, tests, before, checkout.tree.absent_submodules()):
            summary = failed.summary if number == 1 else f"{failed.summary} on run {number} of {times}"
            return TargetRuns(failed.check, summary, whole_suite)
    summary = f"passed {times} of {count(times, 'run')}"
    check = Check(name=_NAME, result="ok", detail=f"It {summary} with the patch.")
    return TargetRuns(check, summary, whole_suite)


def still_red_among_others(suite: SuiteResult, before: Reproduction, absent_submodules: Sequence[str]) -> list[Check]:
    """Reject a target that still fails within the suite. The comparison would excuse it as already red."""
    failed = [test for test in before.red if suite.outcomes.get(test) == "failed"]
    if failed and not _new_need(suite, failed, before, absent_submodules):
        detail = quoting("With the patch, this passes alone but fails within the whole suite", f"{listed(failed)}.")
        return [Check(name=_NAME, result="rejected", detail=detail, code=error_in(suite, failed[0]))]
    return []


def objection_to(
    run: SuiteResult, tests: tuple[str, ...], before: Reproduction, absent_submodules: Sequence[str]
) -> TargetRuns | None:
    """Say why one run with the patch does not show the target to pass. Return None if it does."""

    def found(summary: str, detail: str, is_patchs_fault: bool, test: str | None = None) -> TargetRuns:
        result: Literal["rejected", "unverified"] = "rejected" if is_patchs_fault else "unverified"
        return TargetRuns(Check(name=_NAME, result=result, detail=detail, code=error_in(run, test)), summary)

    ran_on_base = before.result in ("fails", "sometimes", "passes")
    if not run.started:
        return found("not run", "With the patch, the command did not start.", ran_on_base)
    if run.timed_out and _stopped_before_the_tests(before):
        detail = "With the patch, it gets further than the base, and does not finish. Raise `test_timeout`."
        return found("timed out", detail, False)
    if run.timed_out:
        return found("timed out", "With the patch, it did not finish within `test_timeout`.", ran_on_base)
    # Named or not, each case that was red has to pass.
    must_pass = list(dict.fromkeys([*before.red, *tests]))
    failed = [test for test in must_pass if outcome(run, test) == "failed"]
    is_red = bool(failed) if tests else not is_green(run)
    if is_red and (need := _new_need(run, failed if tests else (), before, absent_submodules)):
        detail = quoting("With the patch, the failure is gone, but then the lane lacks", f"{need}.")
        return found("could not finish", detail, False, next(iter(failed), None))
    if failed:
        return found("failed", quoting("With the patch, this fails", f"{listed(failed)}."), True, failed[0])
    if not tests and not is_green(run):
        return found("failed", f"With the patch, the command exits with {run.code}.", True)
    unseen = [test for test in must_pass if not _is_seen_to_pass(run, test, before.run)]
    is_unnamed = bool(unseen) and not any(outcome(run, test) for test in unseen)
    if is_unnamed and before.run and not (before.run.is_reported or run.is_reported):
        objection = objection_to_totals(before.run, run)
        return found("not seen to run", objection.detail, objection.result == "rejected") if objection else None
    if unseen and before.run and has_more_runs(before.run, run) and all(passed_once(run, test) for test in unseen):
        why = "With the patch, the command gets further, and this passes in one of its runs and is skipped in another"
        return found("passed and skipped", quoting(why, f"{listed(unseen)}."), False)
    if unseen:
        lost = [test for test in unseen if test in before.red or before.result == "passes"]
        what = "skipped" if outcome(run, (lost or unseen)[0]) == "skipped" else "not seen to run"
        detail = quoting(f"With the patch, this was {what}, and only a pass counts", f"{listed(lost or unseen)}.")
        return found(what, detail, bool(lost))
    return None


def _is_seen_to_pass(run: SuiteResult, test: str, on_base: SuiteResult | None) -> bool:
    if outcome(run, test) != "skipped":
        return outcome(run, test) == "passed"
    # A command may run a test twice, and skip it in one of its environments.
    was, now = on_base and on_base.tally, run.tally
    return bool(was and now and now.skipped <= was.skipped and passed_once(run, test))


def _stopped_before_the_tests(before: Reproduction) -> bool:
    """Tell whether the base failed too early to show how long the tests take."""
    if before.red:
        return all(map(is_file, before.red))
    return before.run is not None and before.run.reading.failure_class in ("build", "dependency", "lint")


def _new_need(
    run: SuiteResult, tests: Sequence[str], before: Reproduction, absent_submodules: Sequence[str]
) -> str | None:
    """Name what the lane lacks, if these tests, or else the whole run, now fail only for that and did not before."""
    if before.result != "fails" or before.run is None:
        return None
    was, now = (
        [failure for test in tests for failure in failures_of(each, test)] if tests else each.reading.failures
        for each in (before.run, run)
    )
    return None if outside_need(was, absent_submodules) else outside_need(now, absent_submodules)
