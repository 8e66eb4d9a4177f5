"""Verify a patch, and write its receipt."""

import logging
import platform
import time

from gateways.message import quoting
from lanes.checkout import CheckoutFactory, PatchError, SetupError
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import BadPatchError, Patched, changed_test_files, forbidden, read_patch, warning_signs
from lanes.verifier.patch_runs import PatchRuns
from lanes.verifier.reproduction import Reproduction, reproduce
from state.models.receipt import Check, Receipt, Verdict, VerifyTarget, patch_digest

log = logging.getLogger(__name__)

_WORST_FIRST: tuple[Verdict, ...] = ("rejected", "suspect", "unverified")
_NO_COMMAND = "There is no command to run: set `test` in the config."
_NO_FAILING_CHECK = "No check fails on the base, so only a test that the patch adds can judge it."


class Verifier:
    """Judges any number of patches against one base. Its runs of the base are made once."""

    def __init__(self, checkouts: CheckoutFactory, base: str, target: VerifyTarget) -> None:
        self.checkouts, self.base, self._target = checkouts, base, target
        self._baseline = Baseline(checkouts, base)
        self._reproduction: Reproduction | None = None

    def reproduce(self) -> Reproduction:
        with self._baseline.shared_checkout():
            return self._reproduced()

    def verify(self, patch: bytes) -> Receipt:
        started = time.monotonic()
        receipt = Receipt(
            verdict="rejected",
            checks=(),
            base=self.base,
            patch_digest=patch_digest(patch),
            confined=self.checkouts.confined,
            platform=f"{platform.system()} {platform.machine()}",
            before="not run",
            after="not run",
        )
        try:
            with self._baseline.shared_checkout():
                receipt = self._judge(read_patch(self.checkouts.repository.git, self.base, patch), receipt)
        except (BadPatchError, PatchError) as error:
            receipt = receipt.but(checks=(Check(name="applies", result="rejected", detail=error.message),))
        results = {check.result for check in receipt.checks}
        verdict: Verdict = next((worst for worst in _WORST_FIRST if worst in results), "proven")
        return receipt.but(verdict=verdict, seconds=round(time.monotonic() - started, 1))

    def _reproduced(self) -> Reproduction:
        if self._reproduction is None:
            self._reproduction = self._run_on_base()
        return self._reproduction

    def _run_on_base(self) -> Reproduction:
        command = self._target.command
        if command is None:
            return Reproduction("cannot-run", _NO_COMMAND)
        log.info("Running it on the base, %s", self.base[:12])
        try:
            checkout = self._baseline.checkout()
        except SetupError as error:
            return Reproduction("cannot-run", quoting("On the base", str(error)), command)
        reproduction, suite = reproduce(checkout, command, self._target.tests, self.checkouts.config.verify_runs)
        if suite:
            self._baseline.remember(command, suite)
        return reproduction

    def _judge(self, patched: Patched, receipt: Receipt) -> Receipt:
        config, target = self.checkouts.config, self._target
        if refusals := forbidden(patched, config):
            return receipt.but(checks=tuple(refusals))
        test_files = changed_test_files(patched, target.tests)
        signs = warning_signs(patched, target.tests)
        signs = signs or [Check(name="no-warning-sign", result="ok", detail="The patch shows no sign of gaming.")]
        if target.command is None:
            return receipt.but(checks=(self._reproduced().check, *dict.fromkeys(signs)))

        before = None if target.needs_new_test and not target.tests else self._reproduced()
        runs = PatchRuns(config, self._baseline, target, target.command, before, patched, test_files)
        runs.run()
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
