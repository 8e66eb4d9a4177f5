"""Run one patch: first under the base's tests and test config, and then as it was given."""

import io
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field

from gateways.errors import OutOfTimeError
from gateways.message import quoting
from lanes.checkout import Checkout, SetupError, SuiteResult
from lanes.verifier import comparison
from lanes.verifier.added_tests import added_test_is_red, added_tests_pass
from lanes.verifier.baseline import Baseline
from lanes.verifier.flaky_runs import try_flaky_target
from lanes.verifier.inspection import Patched, TestFiles
from lanes.verifier.reproduction import Reproduction
from lanes.verifier.results import has_passed, tests_with
from lanes.verifier.rewrites import RewriteDetector, tests_not_rewritten
from lanes.verifier.target_passes import TargetRuns, still_red_among_others, try_target
from state.config.project import Config
from state.models.reading import Tally
from state.models.receipt import Check, VerifyTarget
from triage import readers

log = logging.getLogger(__name__)


def is_rejected(checks: Iterable[Check]) -> bool:
    return any(check.result == "rejected" for check in checks)


@dataclass
class PatchRuns:
    """The runs of one patch. Its checks are kept as they come, so that a time-out loses none."""

    config: Config
    baseline: Baseline
    target: VerifyTarget
    command: str
    before: Reproduction | None
    """None where the patch must bring its own test, or has no failure to fix."""
    patched: Patched
    test_files: TestFiles
    other_commands: tuple[str, ...] = ()

    checks: list[Check] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    after: str = "not run"
    suite_before: Tally | None = None
    suite_after: Tally | None = None
    also_fixed: tuple[str, ...] = ()
    _target_is_judged: bool = False

    def run(self) -> None:
        try:
            with self.baseline.checkouts.checkout(self.baseline.commit) as checkout:
                self._run_both_stages(checkout)
        except OutOfTimeError:
            if not self._target_is_judged:
                raise
            detail = "Time ran out before the whole suite was compared. Raise --max-duration."
            self.checks.append(Check(name=comparison.NAME, result="unverified", detail=detail))
        except SetupError as error:
            self.checks.append(Check(name="setup", result="unverified", detail=quoting("On the base", str(error))))

    def _run_both_stages(self, checkout: Checkout) -> None:
        checks, under_base_tests = self._run_stage(checkout, None)
        if self.test_files.paths and (not is_rejected(checks) or self.test_files.altered or self.test_files.planted):
            checkout.tree.restore([change.path for change in self.patched.changes])
            first_summary = self.after
            as_given, _ = self._run_stage(checkout, under_base_tests, retry_target=is_rejected(checks))
            if is_rejected(checks) and is_rejected(as_given):
                self.after = first_summary
            checks = _merged(checks, as_given)
        self.checks = checks

    def _run_stage(
        self, checkout: Checkout, under_base_tests: dict[str, SuiteResult] | None, *, retry_target: bool = False
    ) -> tuple[list[Check], dict[str, SuiteResult]]:
        """Apply the patch, and run the target and the suites. `under_base_tests` is None in the first stage."""
        is_final = under_base_tests is not None or not self.test_files.paths
        checks: list[Check] = []
        suites: dict[str, SuiteResult] = {}
        checkout.tree.apply(self.patched.patch)
        if not is_final:
            checkout.tree.restore(self.test_files.paths)
        detector = RewriteDetector(checkout, self.patched, self.target.tests)
        if failure := self._set_up(checkout):
            return [failure], suites
        is_first = under_base_tests is None
        target_runs = self._try_target(checkout, is_first=is_first, is_final=is_final, retry=retry_target)
        if target_runs:
            checks.append(target_runs.check)
            self.checks.append(target_runs.check)
            self.after = target_runs.summary
        if is_rejected(checks) or (self.before and self.before.result == "cannot-run"):
            return checks, suites
        self._target_is_judged = True
        for command in dict.fromkeys(filter(None, (self.command, self.config.test, *self.other_commands))):
            log.info("Comparing the whole suite with the base: %s", command)
            known = target_runs.whole_suite if target_runs and command == self.command else None
            after = suites[command] = known or checkout.run_tests(command)
            without = (under_base_tests or {}).get(command, after)
            compared = self._compare(checkout, command, after, without, is_final=is_final)
            checks += compared
            self.checks += compared
        if is_first:
            checks.append(tests_not_rewritten(detector, self.baseline, suites))
        return checks, suites

    def _set_up(self, checkout: Checkout) -> Check | None:
        """Run `setup` on the patched code, whose dependencies or build may differ."""
        try:
            checkout.set_up()
        except SetupError as error:
            if self.before and self.before.result == "cannot-run":
                return Check(name="setup", result="unverified", detail=quoting("With the patch too", str(error)))
            if readers.read(io.BytesIO(str(error).encode(errors="replace")), known_red=True).failure_class == "infra":
                detail = quoting("With the patch, set-up met an outage, so try again", str(error))
                return Check(name="setup", result="unverified", detail=detail)
            self.baseline.checkout()
            detail = quoting("With the patch, and not on the base", str(error))
            return Check(name="setup", result="rejected", detail=detail)
        return None

    def _try_target(self, checkout: Checkout, *, is_first: bool, is_final: bool, retry: bool) -> TargetRuns | None:
        if self.before is None:
            return None
        tests = self.target.tests
        if self.before.result == "missing":
            is_due = is_final
        elif is_final:
            is_due = is_first or retry or bool(self.before.absent)
        else:
            is_due, tests = True, tuple(test for test in tests if test not in self.before.absent)
        if not is_due:
            return None
        log.info("Running it with the patch%s", "" if is_first else "'s own tests")
        if self.target.is_flaky:
            deadline = self.baseline.checkouts.deadline
            return try_flaky_target(checkout, self.command, tests, self.before, self.config, deadline)
        return try_target(checkout, self.command, tests, self.before, self.config.verify_runs)

    def _compare(
        self, checkout: Checkout, command: str, after: SuiteResult, without: SuiteResult, *, is_final: bool
    ) -> list[Check]:
        checks = comparison.Comparison(self.baseline, checkout, command, self.config.verify_runs - 1).checks(after)
        before = self.baseline.suite(command)
        self.commands.append(command)
        if after.timed_out or before.timed_out or not before.started:
            return checks
        if self.before and command == self.command:
            checks += still_red_among_others(after, self.before, checkout.tree.absent_submodules())
        if before.tally or after.tally:
            self.suite_before, self.suite_after = before.tally, after.tally
            fixed = (test for test in tests_with(before, "failed") if has_passed(after, test))
            self.also_fixed = tuple(test for test in fixed if not (self.before and test in self.before.red))
        if is_final and not is_rejected(checks):
            checks += added_tests_pass(self.baseline, command, after, without)
        needs_new_test = self.before is None and self.target.needs_new_test
        if is_final and needs_new_test and command == self.command and not is_rejected(checks):
            checks.append(added_test_is_red(self.baseline, command, after, self.patched, self.test_files))
            if checks[-1].result == "ok":
                self.after = "the added test passed"
        return checks


def _merged(under_base_tests: list[Check], as_given: list[Check]) -> list[Check]:
    if not is_rejected(under_base_tests):
        return [*under_base_tests, *as_given]
    # That the suite could not be compared is a limit of ours, and no reason to reject.
    if is_rejected(as_given) or any(check.result != "ok" and check.name != comparison.NAME for check in as_given):
        return under_base_tests
    reason = next(check for check in under_base_tests if check.result == "rejected")
    detail = quoting("It is green only with its own changes to the tests or their config. Without them", reason.detail)
    return [Check(name="green-under-base-tests", result="suspect", detail=detail, code=reason.code), *as_given]
