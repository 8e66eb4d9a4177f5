"""Run one patch: first under the base's tests and test config, and then as it was given."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field

from gateways.errors import OutOfTimeError
from lanes.checkout import Checkout, SetupError, SuiteResult
from lanes.verifier import comparison
from lanes.verifier.added_tests import added_test_is_red, added_tests_pass
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import Patched, TestFiles
from lanes.verifier.reproduction import Reproduction
from lanes.verifier.results import having
from lanes.verifier.rewrites import Watch, judges_intact
from lanes.verifier.target_passes import TargetRuns, still_red_among_others, try_target
from state.config.project import Config
from state.models.reading import Tally
from state.models.receipt import Check, VerifyTarget

log = logging.getLogger(__name__)


def is_rejected(checks: Iterable[Check]) -> bool:
    return any(check.result == "rejected" for check in checks)


@dataclass
class Examination:
    config: Config
    baseline: Baseline
    target: VerifyTarget
    command: str
    before: Reproduction | None
    """None where the patch must bring its own test."""
    patched: Patched
    judges: TestFiles

    checks: list[Check] = field(default_factory=list)
    """Grows as they are made, so that a time-out keeps them."""
    commands: list[str] = field(default_factory=list)
    after: str = "not run"
    suite_before: Tally | None = None
    suite_after: Tally | None = None
    also_fixed: tuple[str, ...] = ()
    _target_is_judged: bool = False

    def run(self) -> None:
        try:
            with self.baseline.checkouts.checkout(self.baseline.commit) as checkout:
                self._examine(checkout)
        except OutOfTimeError:
            if not self._target_is_judged:
                raise
            detail = "Time ran out before the whole suite was compared. Raise --max-duration."
            self.checks.append(Check(name=comparison.NAME, result="unverified", detail=detail))
        except SetupError as error:
            self.checks.append(Check(name="setup", result="unverified", detail=f"On the base: {error}"))

    @property
    def _test_paths(self) -> list[str]:
        # New test files too: importing one can change how the others run.
        return [*self.judges.altered, *self.judges.planted, *self.judges.new_tests]

    def _examine(self, checkout: Checkout) -> None:
        checks, strict = self._stage(checkout, None)
        if self._test_paths and (not is_rejected(checks) or self.judges.altered or self.judges.planted):
            checkout.restore([change.path for change in self.patched.changes])
            first_summary = self.after
            as_given, _ = self._stage(checkout, strict, retry_target=is_rejected(checks))
            if is_rejected(checks) and is_rejected(as_given):
                self.after = first_summary
            checks = _merged(checks, as_given)
        self.checks = checks

    def _stage(
        self, checkout: Checkout, strict: dict[str, SuiteResult] | None, *, retry_target: bool = False
    ) -> tuple[list[Check], dict[str, SuiteResult]]:
        """`strict` holds the suites' runs under the base's tests, and is None while those are being made."""
        is_final = strict is not None or not self._test_paths
        checks: list[Check] = []
        suites: dict[str, SuiteResult] = {}
        checkout.apply(self.patched.patch)
        if not is_final:
            checkout.restore(self._test_paths)
        watch = Watch(checkout, self.patched, self.target.tests)
        if failure := self._set_up(checkout):
            return [failure], suites
        trial = self._try_target(checkout, is_first=strict is None, is_final=is_final, retry=retry_target)
        if trial:
            checks.append(trial.check)
            self.checks.append(trial.check)
            self.after = trial.summary
        if is_rejected(checks) or (self.before and self.before.result == "cannot-run"):
            return checks, suites
        self._target_is_judged = True
        for command in dict.fromkeys(filter(None, (self.command, self.config.test))):
            log.info("Comparing the whole suite with the base: %s", command)
            known = trial.whole_suite if trial and command == self.command else None
            after = suites[command] = known or checkout.run_tests(command)
            found = self._compare(checkout, command, after, (strict or {}).get(command, after), is_final=is_final)
            checks += found
            self.checks += found
        if strict is None:
            checks.append(judges_intact(watch, self.baseline, self.command))
        return checks, suites

    def _set_up(self, checkout: Checkout) -> Check | None:
        """After the patch, which may change dependencies or code that is built."""
        try:
            checkout.set_up()
        except SetupError as error:
            if self.before and self.before.result == "cannot-run":
                return Check(name="setup", result="unverified", detail=f"With the patch too: {error}")
            self.baseline.checkout()
            return Check(name="setup", result="rejected", detail=f"With the patch, and not on the base: {error}")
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
            checks += still_red_among_others(after, self.before)
        if before.tally or after.tally:
            self.suite_before, self.suite_after = before.tally, after.tally
            fixed = (test for test in having(before, "failed") if after.outcomes.get(test) == "passed")
            self.also_fixed = tuple(test for test in fixed if not (self.before and test in self.before.red))
        if is_final and not is_rejected(checks):
            checks += added_tests_pass(self.baseline, command, after, without)
        if is_final and self.before is None and command == self.command and not is_rejected(checks):
            checks += self._judge_by_added_test(after)
        return checks

    def _judge_by_added_test(self, after: SuiteResult) -> list[Check]:
        check = added_test_is_red(self.baseline, self.command, after, self.patched, self.judges)
        if check.result == "ok":
            self.after = "the added test passed"
        return [check]


def _merged(strict: list[Check], as_given: list[Check]) -> list[Check]:
    if not is_rejected(strict):
        return [*strict, *as_given]
    if any(check.result != "ok" for check in as_given):
        return strict
    reason = next(check for check in strict if check.result == "rejected")
    detail = f"It is green only with its own changes to the tests or their config. Without them: {reason.detail}"
    return [Check(name="green-under-base-tests", result="suspect", detail=detail, code=reason.code), *as_given]
