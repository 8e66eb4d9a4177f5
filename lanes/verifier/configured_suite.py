"""Check that a patch, which a replayed job has judged, does not break the config's `test`."""

from gateways.errors import OutOfTimeError
from gateways.message import quoting
from lanes.checkout import SetupError
from lanes.verifier import comparison
from lanes.verifier.baseline import Baseline
from lanes.verifier.inspection import Patched, TestFiles
from state.models.receipt import Check


def configured_suite_holds(baseline: Baseline, command: str, patched: Patched, test_files: TestFiles) -> list[Check]:
    """Compare the suite with the base, under the base's tests, in a checkout that the config's `setup` prepares."""
    try:
        with baseline.shared_checkout(), baseline.checkouts.checkout(baseline.commit) as checkout:
            checkout.tree.apply(patched.patch)
            checkout.tree.restore(test_files.paths)
            checkout.set_up()
            reruns = baseline.checkouts.config.verify_runs - 1
            return comparison.Comparison(baseline, checkout, command, reruns).checks(checkout.run_tests(command))
    except (SetupError, OutOfTimeError) as error:
        detail = quoting(f"`{command}` could not be compared with the base", str(error))
        return [Check(name=comparison.NAME, result="unverified", detail=detail)]
