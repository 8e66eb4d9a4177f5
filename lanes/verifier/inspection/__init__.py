"""Inspect a patch without running any of it."""

from lanes.verifier.inspection.patch import BadPatchError, Patched, read_patch
from lanes.verifier.inspection.rules import forbidden
from lanes.verifier.inspection.signs import warning_signs
from lanes.verifier.inspection.test_files import TestFiles, changed_test_files

__all__ = ["BadPatchError", "Patched", "TestFiles", "changed_test_files", "forbidden", "read_patch", "warning_signs"]
