"""Read a patch as the fix for a flaky test."""

from lanes.verifier.inspection import changed_test_files, warning_signs
from lanes.verifier.inspection.flaky_fix import as_flaky_fix
from tests.lanes.verifier.inspection.support import patched

FILE, TARGET = "tests/test_cart.py", "tests/test_cart.py::test_total"


def signs_as_flaky_fix(edits, base):
    patch = patched(edits, base)
    files = as_flaky_fix(patch, [TARGET], changed_test_files(patch, [TARGET]))
    return {check.name for check in warning_signs(patch, [TARGET], files)}, files.paths
