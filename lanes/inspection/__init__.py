"""The half of the verifier that reads a patch and runs nothing."""

from lanes.inspection.change import Change
from lanes.inspection.judges import Judges, judging_paths
from lanes.inspection.patch import BadPatchError, Patched, read_patch
from lanes.inspection.rules import forbidden
from lanes.inspection.signs import warning_signs

__all__ = ["BadPatchError", "Change", "Judges", "Patched", "forbidden", "judging_paths", "read_patch", "warning_signs"]
