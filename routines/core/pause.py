"""The variable that pauses triage and every routine."""

import os


def is_paused_by_variable() -> bool:
    return os.environ.get("DAWNPATROL_PAUSED", "").strip().lower() in ("1", "true", "yes", "on")
