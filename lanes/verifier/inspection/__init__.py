"""The half of the verifier that reads a patch and runs nothing."""

from lanes.verifier.inspection.change import Change
from lanes.verifier.inspection.patch import BadPatchError, Patched, read_patch
from lanes.verifier.inspection.rules import forbidden
from lanes.verifier.inspection.signs import warning_signs
from lanes.verifier.inspection.test_files import TestFiles, judging_paths

__all__ = [
    "BadPatchError",
    "Change",
    "Patched",
    "TestFiles",
    "forbidden",
    "judging_paths",
    "read_patch",
    "warning_signs",
]
