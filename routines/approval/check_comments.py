"""Approval by comment, for the heartbeats that run outside Actions."""

import logging

from routines.runner.context import RoutineContext

log = logging.getLogger(__name__)


def hear_comments(desk: RoutineContext) -> bool:
    """False if a comment that approves may have been missed."""
    if desk.hosting is None or not any(run.hold for run in desk.book.runs):
        return True
    from routines.approval.comments import hear_approvals  # slow to import, and most ticks have no use for it

    errors = hear_approvals(desk, desk.hosting).errors
    for error in errors:
        log.warning("%s", error)
    return not errors
