"""Check a patch's new tests: they must pass, and for a bug with no failing check, one must be red without it."""

from gateways.message import quoting
from lanes.checkout import SetupError, SuiteResult
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import Patched, TestFiles
from lanes.verifier.inspection.file_roles import belongs_to_tests
from lanes.verifier.missing_needs import outside_need
from lanes.verifier.results import error_in, failures_of, is_green, listed, tests_with
from state.markup import count
from state.models.receipt import Check
from triage.findings.fingerprint import without_parameters

_PASS = "added-tests-pass"
_RED = "added-test-red-on-base"
_MOST_RUN_ALONE = 25


def added_in(after: SuiteResult, before: SuiteResult) -> list[str]:
    """List the new tests. New parameters of an old test count, unless they only replace others."""
    renamed = {without_parameters(test) for test in before.outcomes if test not in after.outcomes}
    return [test for test in after.outcomes if test not in before.outcomes and without_parameters(test) not in renamed]


def added_tests_pass(baseline: Baseline, command: str, after: SuiteResult, without: SuiteResult) -> list[Check]:
    """Check that the new tests pass. `without` is the run under the base's tests, or `after` if none changed."""
    before = baseline.suite(command)
    in_test_files = added_in(after, without)
    failing = [test for test in added_in(after, before) if after.outcomes[test] == "failed"]
    if not after.is_reported:
        # The comparison with the base has judged every other failure.
        failing = [test for test in failing if test in in_test_files]
    # Either written beside the source, or never reached on the base, whose run may have stopped early.
    if unexplained := [test for test in failing if test not in in_test_files]:
        submodules = baseline.checkout().tree.absent_submodules()
        doubtful = [test for test in unexplained if not outside_need(failures_of(after, test), submodules)]
        new = _not_red_on_base(baseline, command, doubtful[:_MOST_RUN_ALONE])
        failing = [test for test in failing if test in in_test_files or test in new]
    if failing:
        detail = quoting("This is not red on the base, and fails with the patch", f"{listed(failing)}.")
        return [Check(name=_PASS, result="rejected", detail=detail, code=error_in(after, failing[0]))]
    if passing := [test for test in in_test_files if after.outcomes[test] == "passed"]:
        return [Check(name=_PASS, result="ok", detail=f"The patch adds {count(len(passing), 'passing test')}.")]
    return []


def _not_red_on_base(baseline: Baseline, command: str, tests: list[str]) -> list[str]:
    """Run these tests on the base. One that ends the runner, as a panic does, hides the rest, so those run again."""
    while tests:
        alone = baseline.checkout().run_tests(command, tuple(tests))
        others = [test for test in tests if alone.outcome_of(test) != "failed"]
        if others == tests or any(map(alone.outcome_of, others)):
            return others
        tests = others
    return []


def added_test_is_red(
    baseline: Baseline, command: str, after: SuiteResult, patched: Patched, test_files: TestFiles
) -> Check:
    before = baseline.suite(command)
    added = [test for test in added_in(after, before) if after.outcomes[test] == "passed"]
    names_no_tests = not after.is_reported and (after.tally is not None or (is_green(before) and is_green(after)))
    test_paths = {c.path for c in patched.changes if c.path in test_files.new_tests or belongs_to_tests(c.path)}
    if added and not test_paths:
        detail = f"The added {listed(added)} shares a file with the source, so it could not be run without the fix."
        return Check(name=_RED, result="unverified", detail=detail)
    if not test_paths or not (added or names_no_tests):
        detail = f"No check shows this bug, so the patch must add a test that `{command}` runs, red without the fix."
        return Check(name=_RED, result="rejected", detail=detail)
    with baseline.checkouts.checkout(baseline.commit) as checkout:
        checkout.tree.apply(patched.patch)
        checkout.tree.restore([change.path for change in patched.changes if change.path not in test_paths])
        try:
            checkout.set_up()
        except SetupError as error:
            return Check(name=_RED, result="unverified", detail=f"The added test could not be run on the base. {error}")
        run = checkout.run_tests(command, tuple(added) if len(added) <= _MOST_RUN_ALONE else ())
    red = [test for test in added if run.outcome_of(test) == "failed"]
    if not run.is_reported:
        red += [test for test in tests_with(run, "failed") if test not in {*red, *before.outcomes, *after.outcomes}]
    # A test of something new may not even compile without the fix.
    if red or (not is_green(run) and not tests_with(run, "passed") and (run.is_reported or not run.tally)):
        detail = quoting("Red without the fix and green with it", f"{listed(red or added) or 'the added test'}.")
        return Check(name=_RED, result="ok", detail=detail, code=error_in(run, next(iter(red), None)))
    why = "The added test passes without the fix too, so it does not show the bug"
    return Check(name=_RED, result="rejected", detail=quoting(why, f"{listed(added) or command}."))
