"""Approval by comment, for the heartbeats that run outside Actions."""

import logging

from routines.runner.context import RoutineContext

log = logging.getLogger(__name__)


def read_approval_comments(context: RoutineContext) -> bool:
    """Apply the comments that approve. Returns False if one may have been missed."""
    if not context.local.uses_github or not any(run.approval_request for run in context.state.runs):
        return True
    from routines.approval.comments import apply_approval_comments  # slow to import, and most ticks do not need it

    _, errors = apply_approval_comments(context)
    for error in errors:
        log.warning("%s", error)
    return not errors
