"""Check that all that passed on the base still runs and passes."""

from collections import Counter
from dataclasses import dataclass

from gateways.message import quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.verifier.baseline import Baseline
from lanes.verifier.results import error_in, is_green, listed, tests_with
from state.markup import count
from state.models.receipt import Check
from triage.findings.fingerprint import without_parameters

NAME = "nothing-broke"
_MOST_RERUN_ALONE = 10


@dataclass(frozen=True)
class Comparison:
    baseline: Baseline
    checkout: Checkout
    command: str
    reruns: int

    def checks(self, after: SuiteResult) -> list[Check]:
        before = self.baseline.suite(self.command)
        if before.timed_out or after.timed_out or not before.started:
            why = "did not finish within `test_timeout`" if before.started else "did not start on the base"
            return [Check(name=NAME, result="unverified", detail=f"The whole suite {why}, so it was not compared.")]
        failing = self._newly_failing(before, after)
        broken = self._not_flaky(failing)
        if broken:
            why = f"The patch breaks {count(len(broken), 'test')} that passed on the base"
            detail: str = quoting(why, f"{listed(broken)}.")
            return [Check(name=NAME, result="rejected", detail=detail, code=error_in(after, broken[0]))]
        if objection := self._check_lost(before, after) or self._check_exit_code(before, after):
            return [objection]
        passed = tests_with(before, "passed")
        detail = f"{count(len(passed), 'test')} passed on the base, and none broke or vanished."
        if not passed:
            detail = f"`{self.command}` is no worse than on the base, where it named no passing test."
        if failing:
            detail = quoting(f"{detail} Reruns showed this to be flaky", f"{listed(failing)}.")
        return [Check(name=NAME, result="ok", detail=detail)]

    def _newly_failing(self, before: SuiteResult, after: SuiteResult) -> list[str]:
        # An id can hold an address or a time, so an unknown one is judged by its siblings.
        green = {without_parameters(test) for test in tests_with(before, "passed")}
        green -= {without_parameters(test) for test in tests_with(before, "failed")}
        return [
            test
            for test in tests_with(after, "failed")
            if (before.outcomes[test] == "passed" if test in before.outcomes else without_parameters(test) in green)
        ]

    def _not_flaky(self, failing: list[str]) -> list[str]:
        """Drop the tests that pass in a rerun of the whole suite, or fail in a rerun of the base."""
        if not failing:
            return []
        # Failing alone settles it quickly. Passing alone does not: the patch may leak state between tests.
        alone = self.checkout.run_tests(self.command, tuple(failing[:_MOST_RERUN_ALONE]))
        if len(failing) <= _MOST_RERUN_ALONE or not tests_with(alone, "failed"):
            for _ in range(self.reruns):
                again = self.checkout.run_tests(self.command)
                if not (failing := [test for test in failing if again.outcome_of(test) != "passed"]):
                    return []
        base_again = self.baseline.suite(self.command, 1)
        return [test for test in failing if base_again.outcomes.get(test) != "failed"]

    def _check_lost(self, before: SuiteResult, after: SuiteResult) -> Check | None:
        lost = [test for test in tests_with(before, "passed") if after.outcomes.get(test) not in ("passed", "failed")]
        if not lost:
            return None
        base_again = self.baseline.suite(self.command, 1)
        was, now = (Counter(map(without_parameters, tests_with(run, "passed"))) for run in (before, after))

        def is_renamed_by_itself(test: str) -> bool:
            family = without_parameters(test)
            return test not in base_again.outcomes and now[family] >= was[family]

        lost = [t for t in lost if not is_renamed_by_itself(t) and base_again.outcomes.get(t) != "skipped"]
        if not lost:
            return None
        why = f"With the patch, {count(len(lost), 'test')} that passed on the base did not run"
        detail = quoting(why, f"{listed(lost)}.")
        return Check(name="nothing-vanished", result="rejected", detail=detail, code=error_in(after))

    def _check_exit_code(self, before: SuiteResult, after: SuiteResult) -> Check | None:
        """Object to a failure that names no test: the command may do more than run tests."""
        if is_green(after) or tests_with(after, "failed"):
            return None
        detail = f"With the patch, `{self.command}` exits with {after.code} and names no failing test."
        if not is_green(before):
            detail += " It failed on the base too, so that may be new or old."
            return Check(name=NAME, result="unverified", detail=detail, code=error_in(after))
        if any(is_green(self.checkout.run_tests(self.command)) for _ in range(self.reruns)):
            return None
        return Check(name=NAME, result="rejected", detail=f"{detail} It passed on the base.", code=error_in(after))
