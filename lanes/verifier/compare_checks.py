"""Judge a patch that has no failure to fix: the project's checks must do no worse with it."""

import re
from collections.abc import Iterator, Sequence

from gateways.errors import OutOfTimeError
from lanes.verifier import comparison
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import Patched, changed_test_files, forbidden, warning_signs
from lanes.verifier.inspection.file_roles import is_lock_file
from lanes.verifier.patch_runs import PatchRuns
from lanes.verifier.results import is_green, tests_with
from state.models.receipt import Check, Receipt, VerifyTarget

_MANIFEST = re.compile(r"pyproject\.toml|setup\.(?:py|cfg)|Pipfile|package\.json|Gemfile|composer\.json")
_INSTALLED_BY_THE_RUNNER = re.compile(r"Cargo\.lock|go(?:\.work)?\.sum|.*\.lockfile")


def compare_checks(baseline: Baseline, commands: Sequence[str], patched: Patched, receipt: Receipt) -> Receipt:
    config, receipt = baseline.checkouts.config, receipt.but(before="", after="")
    if refusals := forbidden(patched, config):
        return receipt.but(checks=tuple(refusals))
    test_files = changed_test_files(patched, (), "\n".join(commands))
    signs = warning_signs(patched, (), test_files)
    if not commands:
        return receipt.but(checks=(_unverified("There is no check to run: set `test` in the config."), *signs))
    target = VerifyTarget(command=commands[0])
    runs = PatchRuns(config, baseline, target, commands[0], None, patched, test_files, tuple(commands[1:]))
    try:
        runs.run()
    except OutOfTimeError:
        runs.checks.append(_unverified("Time ran out before the checks were compared."))
    doubts = _doubts(baseline, runs.commands, patched) if all(check.result == "ok" for check in runs.checks) else ()
    return receipt.but(
        checks=tuple(dict.fromkeys([*runs.checks, *doubts, *signs])),
        commands=tuple(dict.fromkeys(filter(None, [config.setup, *runs.commands]))),
        suite_before=runs.suite_before,
        suite_after=runs.suite_after,
        also_fixed=runs.also_fixed,
    )


def _doubts(baseline: Baseline, commands: Sequence[str], patched: Patched) -> Iterator[Check]:
    """Say why a comparison in which nothing broke may still show nothing."""
    runs = map(baseline.suite, commands)
    if not any(is_green(run) or tests_with(run, "passed") or (run.tally and run.tally.passed) for run in runs):
        yield _unverified("No check passes on the base, so none could show that something broke.")
    if not baseline.checkouts.config.setup:
        changed = (change for change in patched.changes if not _INSTALLED_BY_THE_RUNNER.fullmatch(change.name))
        if path := next(
            (each.path for each in changed if is_lock_file(each.path) or _MANIFEST.fullmatch(each.name)), ""
        ):
            detail = "The checks ran with the packages that were there before. Set `setup`, to install those named in"
            yield Check(name="setup", result="unverified", detail=detail, path=path)


def _unverified(detail: str) -> Check:
    return Check(name=comparison.NAME, result="unverified", detail=detail)
