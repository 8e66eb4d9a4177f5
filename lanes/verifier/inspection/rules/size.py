"""Reject a patch that is too large to review."""

from collections.abc import Iterator

from lanes.verifier.inspection.file_roles import is_lock_file
from lanes.verifier.inspection.patch import Patched
from state.config.project import Config
from state.models.receipt import Check

MAX_PATCH_BYTES = 1 << 20
_LOCK_LINES_PER_LINE = 50


def check(patched: Patched, config: Config) -> Iterator[Check]:
    if len(patched.patch) > MAX_PATCH_BYTES:
        detail = f"The patch has {len(patched.patch):,} bytes, over the limit of 1 MB. Make it smaller."
        yield Check(name="patch-size", result="rejected", detail=detail)
        return
    lines = sum(
        change.size // _LOCK_LINES_PER_LINE if is_lock_file(change.path) else change.size for change in patched.changes
    )
    if lines > config.max_patch_lines:
        detail = (
            f"The patch changes {lines:,} lines, over the limit of {config.max_patch_lines:,}. "
            "Make it smaller, or raise `max_patch_lines`."
        )
        yield Check(name="patch-size", result="rejected", detail=detail)
