"""Verify a patch, and write its receipt."""

import logging
import platform
import time
from collections.abc import Callable, Sequence
from functools import partial

from gateways.message import quoting
from lanes.checkout import Checkout, CheckoutFactory, PatchError, SetupError
from lanes.verifier.baseline import Baseline
from lanes.verifier.compare_checks import compare_checks
from lanes.verifier.configured_suite import configured_suite_holds
from lanes.verifier.failure_kind import is_behaviour_test, is_lint_failure
from lanes.verifier.flaky_runs import reproduce_flaky
from lanes.verifier.inspection import BadPatchError, Patched, changed_test_files, forbidden, read_patch, warning_signs
from lanes.verifier.inspection.flaky_fix import as_flaky_fix
from lanes.verifier.inspection.removed_files import removed_failing_files
from lanes.verifier.patch_runs import PatchRuns, is_rejected
from lanes.verifier.reproduction import Reproduction, reproduce
from lanes.verifier.same_failure import CiFailure
from state.models.receipt import Check, Receipt, Verdict, VerifyTarget, patch_digest

log = logging.getLogger(__name__)

_WORST_FIRST: tuple[Verdict, ...] = ("rejected", "suspect", "unverified")
_SUPPRESSION = "suppression-added"
_NO_COMMAND = "There is no command to run: set `test` in the config."
_NO_FAILING_CHECK = "No check fails on the base, so only a test that the patch adds can judge it."


class Verifier:
    """Judges any number of patches against one base. Its runs of the base are made once."""

    def __init__(self, checkouts: CheckoutFactory, base: str, target: VerifyTarget) -> None:
        self.checkouts, self.base, self.target = checkouts, base, target
        self._baseline = Baseline(checkouts, base)
        self._plain_baseline = Baseline(checkouts.plain, base)
        self._reproduction: Reproduction | None = None

    def for_target(self, target: VerifyTarget) -> "Verifier":
        """Return a verifier for other tests of the same command, which shares this one's runs of the whole suite."""
        other = Verifier(self.checkouts, self.base, target)
        other._baseline, other._plain_baseline = self._baseline, self._plain_baseline
        return other

    def reproduce(self) -> Reproduction:
        with self._baseline.shared_checkout():
            return self._reproduced()

    def ci_failure(self, checkout: Checkout) -> CiFailure:
        """Return what a run in this checkout is compared with."""
        target = self.target
        is_configured = target.command in self.checkouts.config.checks.values()
        return CiFailure(target.ci_failures, target.is_ci_command, is_configured, checkout.tree.absent_submodules())

    def verify(self, patch: bytes) -> Receipt:
        return self._receipt_for(patch, self._judge, "proven")

    def compare(self, patch: bytes, commands: Sequence[str]) -> Receipt:
        """Judge a patch that has no failure to fix, by what these commands do without it and with it."""
        return self._receipt_for(patch, partial(compare_checks, self._baseline, commands), "unbroken")

    def _receipt_for(self, patch: bytes, judge: Callable[[Patched, Receipt], Receipt], at_best: Verdict) -> Receipt:
        started = time.monotonic()
        receipt = Receipt(
            verdict="rejected",
            checks=(),
            base=self.base,
            patch_digest=patch_digest(patch),
            confined=self.checkouts.confined,
            platform=f"{platform.system()} {platform.machine()}",
            job=self.target.job,
            before="not run",
            after="not run",
        )
        try:
            with self._baseline.shared_checkout():
                receipt = judge(read_patch(self.checkouts.repository.git, self.base, patch), receipt)
        except (BadPatchError, PatchError) as error:
            receipt = receipt.but(checks=(Check(name="applies", result="rejected", detail=error.message),))
        results = {check.result for check in receipt.checks}
        verdict: Verdict = next((worst for worst in _WORST_FIRST if worst in results), at_best)
        return receipt.but(verdict=verdict, seconds=round(time.monotonic() - started, 1))

    def _reproduced(self) -> Reproduction:
        if self._reproduction is None:
            self._reproduction = self._run_on_base()
        return self._reproduction

    def _run_on_base(self) -> Reproduction:
        command = self.target.command
        if command is None:
            return Reproduction("cannot-run", _NO_COMMAND)
        log.info("Running it on the base, %s", self.base[:12])
        try:
            checkout = self._baseline.checkout()
        except SetupError as error:
            return Reproduction("cannot-run", quoting("On the base", str(error)), command)
        config, target = self.checkouts.config, self.target
        if target.is_flaky:
            return reproduce_flaky(checkout, command, target.tests, config.test, self.checkouts.deadline)
        in_ci = self.ci_failure(checkout) if target.ci_failures else None
        reproduction, suite = reproduce(checkout, command, target.tests, config.verify_runs, in_ci)
        if suite:
            self._baseline.remember(command, suite)
        return reproduction

    def _judge(self, patched: Patched, receipt: Receipt) -> Receipt:
        config, target = self.checkouts.config, self.target
        if refusals := forbidden(patched, config):
            return receipt.but(checks=tuple(refusals))
        before = None if target.needs_new_test and not target.tests and target.command else self._reproduced()
        is_lint_fix = is_lint_failure(target, before)
        test_files = changed_test_files(patched, target.tests, target.command or "", is_lint_fix=is_lint_fix)
        if before and before.is_flaky:
            test_files = as_flaky_fix(patched, target.tests, test_files)
        signs = warning_signs(patched, target.tests, test_files)
        if before and before.run and not before.red:
            signs += removed_failing_files(patched, before.run.output)
        if is_behaviour_test(target, before):
            signs = [sign.but(result="ok", is_note=True) if sign.name == _SUPPRESSION else sign for sign in signs]
        signs = signs or [Check(name="no-warning-sign", result="ok", detail="The patch shows no sign of gaming.")]
        if target.command is None:
            return receipt.but(checks=(self._reproduced().check, *dict.fromkeys(signs)))

        runs = PatchRuns(config, self._baseline, target, target.command, before, patched, test_files)
        if not (before and before.result == "differs"):
            runs.run()
        if target.job and (suite := self.checkouts.plain.config.test) and runs.checks and not is_rejected(runs.checks):
            runs.checks += configured_suite_holds(self._plain_baseline, suite, patched, test_files)
            runs.commands.append(suite)
        first = before.check if before else Check(name="red-on-base", result="unverified", detail=_NO_FAILING_CHECK)
        commands = [config.setup, before.command if before else None, *runs.commands]
        return receipt.but(
            checks=tuple(dict.fromkeys([first, *runs.checks, *signs])),
            commands=tuple(dict.fromkeys(filter(None, commands))),
            before=before.summary if before else "no check fails",
            after=runs.after,
            suite_before=runs.suite_before,
            suite_after=runs.suite_after,
            also_fixed=runs.also_fixed,
        )
