"""Signs that a patch games its checks."""

from collections.abc import Sequence

from lanes.inspection.judges import judging_paths
from lanes.inspection.patch import Patched
from state.receipt import Check


def warning_signs(patched: Patched, tests: Sequence[str] = ()) -> list[Check]:
    return list(judging_paths(patched, tests).signs)
