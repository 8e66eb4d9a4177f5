"""The ways to make a patch."""

import time

from lanes.fixers.agent import try_agent
from lanes.fixers.command import try_commands
from lanes.fixers.fix_modes import try_fix_modes
from lanes.fixers.pins import try_pin
from lanes.fixers.revert import try_revert
from lanes.fixers.task import FixTask


def try_fixers(task: FixTask) -> None:
    """Try the fixers, cheapest first, until a patch holds or the lane has to wait for a later run."""
    for fixer in (try_commands, try_fix_modes, try_agent, try_pin, try_revert):
        # A pin costs no money, so it need not wait for an agent that is down or has no budget.
        if task.progress.has_patch or (task.progress.status.stop == "deferred" and fixer is not try_pin):
            return
        task.attempt_began = time.monotonic()
        fixer(task)
