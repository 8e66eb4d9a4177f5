"""Check that all that passed on the base still runs and passes."""

from collections import Counter
from dataclasses import dataclass

from gateways.message import quoting
from lanes.checkout import Checkout, SuiteResult
from lanes.checkout.test_id_match import is_file
from lanes.verifier.baseline import Baseline
from lanes.verifier.missing_needs import missing_need
from lanes.verifier.results import error_in, has_passed, is_green, listed, passed_once, tests_with
from lanes.verifier.totals import has_more_runs, objection_to_totals, reaches_more_tests
from state.markup import count
from state.models.receipt import Check
from triage.findings.fingerprint import without_parameters, without_volatile_parts

NAME = "nothing-broke"
_VANISHED = "nothing-vanished"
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
        broken = self._not_flaky(failing, can_select=after.is_reported)
        by_totals = _needs_totals(before)
        if broken and by_totals and not before.outcomes.keys() & broken and reaches_more_tests(before, after):
            why = (
                "With the patch, the runner reaches more tests, so one that fails may be old or new. Let the command "
                "go on after a failure, or name each test, as `--verbose` does. It fails"
            )
            detail: str = quoting(why, f"{listed(broken)}.")
            return [Check(name=NAME, result="unverified", detail=detail, code=error_in(after, broken[0]))]
        if broken:
            why = f"The patch breaks {count(len(broken), 'test')} that passed on the base"
            detail = quoting(why, f"{listed(broken)}.")
            return [Check(name=NAME, result="rejected", detail=detail, code=error_in(after, broken[0]))]
        objection = self._check_lost(before, after) or self._check_exit_code(before, after)
        if not objection and by_totals and (found := objection_to_totals(before, after)):
            objection = Check(name=_VANISHED, result=found.result, detail=found.detail)
        if objection:
            return [objection]
        passed = before.tally.passed if by_totals and before.tally else len(tests_with(before, "passed"))
        detail = f"{count(passed, 'test')} passed on the base, and none broke or vanished."
        if by_totals:
            detail = f"{count(passed, 'test')} passed on the base. By the runner's totals, none broke or vanished."
        if not passed:
            detail = f"`{self.command}` is no worse than on the base, where it named no passing test."
        if failing:
            detail = quoting(f"{detail} Reruns showed this to be flaky", f"{listed(failing)}.")
        return [Check(name=NAME, result="ok", detail=detail), *self._note_what_cannot_run(after)]

    def _note_what_cannot_run(self, after: SuiteResult) -> list[Check]:
        """Name the files that do not load and the tests that lack something here, since they guard nothing."""
        submodules, parts = self.checkout.tree.absent_submodules(), []
        for failure in after.reading.failures:
            need, test = missing_need(failure, submodules), failure.test or ""
            if need or is_file(test) or (not test and failure.runner and after.outcomes):
                parts.append(f"{test or failure.message}{f' (it lacks {need})' if need else ''}")
        if not parts:
            return []
        detail = quoting("Part of the suite could not run here, so it was not compared", f"{listed(parts)}.")
        return [Check(name="suite-incomplete", result="ok", detail=detail, is_note=True)]

    def _newly_failing(self, before: SuiteResult, after: SuiteResult) -> list[str]:
        if _needs_totals(before):
            return [test for test in tests_with(after, "failed") if before.outcome_of(test) != "failed"]
        # An id can hold an address or a time, so an unknown one is judged by its siblings.
        green = {without_parameters(test) for test in tests_with(before, "passed")}
        green -= {without_parameters(test) for test in tests_with(before, "failed")}
        return [
            test
            for test in tests_with(after, "failed")
            if (before.outcomes[test] == "passed" if test in before.outcomes else without_parameters(test) in green)
        ]

    def _not_flaky(self, failing: list[str], *, can_select: bool) -> list[str]:
        """Drop the tests that pass in a rerun of the whole suite, or fail in a rerun of the base."""
        if not failing:
            return []
        # Failing alone settles it quickly. Passing alone does not: the patch may leak state between tests.
        is_settled = can_select and len(failing) > _MOST_RERUN_ALONE
        sample = tuple(failing[:_MOST_RERUN_ALONE])
        if not (is_settled and tests_with(self.checkout.run_tests(self.command, sample), "failed")):
            for _ in range(self.reruns):
                again = self.checkout.run_tests(self.command)
                if not (failing := [test for test in failing if not has_passed(again, test)]):
                    return []
        base_again = self.baseline.suite(self.command, 1)
        return [test for test in failing if base_again.outcomes.get(test) != "failed"]

    def _check_lost(self, before: SuiteResult, after: SuiteResult) -> Check | None:
        lost = [test for test in tests_with(before, "passed") if after.outcomes.get(test) not in ("passed", "failed")]
        if _needs_totals(before):
            # A log's names can be garbled by the tests' own output, so the totals tell what vanished.
            lost = [test for test in lost if test in after.outcomes]
        if has_more_runs(before, after):
            lost = [test for test in lost if not (test in after.outcomes and passed_once(after, test))]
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
        return Check(name=_VANISHED, result="rejected", detail=detail, code=error_in(after))

    def _check_exit_code(self, before: SuiteResult, after: SuiteResult) -> Check | None:
        """Object to a failure that names no test: the command may do more than run tests."""
        if is_green(after) or tests_with(after, "failed"):
            return None
        if before.tally and after.tally and after.tally.failed and _errors(after) <= _errors(before):
            return None
        detail = f"With the patch, `{self.command}` exits with {after.code} and names no failing test."
        if not is_green(before):
            detail += " It failed on the base too, so that may be new or old."
            return Check(name=NAME, result="unverified", detail=detail, code=error_in(after))
        if any(is_green(self.checkout.run_tests(self.command)) for _ in range(self.reruns)):
            return None
        return Check(name=NAME, result="rejected", detail=f"{detail} It passed on the base.", code=error_in(after))


def _needs_totals(run: SuiteResult) -> bool:
    """Tell whether tests ran whose passes may not be named."""
    return not run.is_reported and bool(run.tally or run.outcomes)


def _errors(run: SuiteResult) -> set[str]:
    return {without_volatile_parts(failure.message) for failure in run.reading.failures if not failure.test}
