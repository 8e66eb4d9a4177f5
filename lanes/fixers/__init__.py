"""The ways to make a patch."""

import time

from lanes.fixers.agent import try_agent
from lanes.fixers.command import try_commands
from lanes.fixers.revert import try_revert
from lanes.fixers.task import FixTask


def try_fixers(task: FixTask) -> None:
    """Try the fixers, cheapest first, until a patch holds or the lane has to wait for a later run."""
    for fixer in (try_commands, try_agent, try_revert):
        task.attempt_began = time.monotonic()
        fixer(task)
        if task.progress.has_patch or task.progress.status.stop == "deferred":
            return
