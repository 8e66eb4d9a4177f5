"""Apply an agent's edits to the user's checkout, and undo them if its output is rejected."""

import logging
from pathlib import Path

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Git, Repository
from routines.runner.outbox import Outbox
from state.models.run_record import RunRecord

log = logging.getLogger(__name__)

_SECONDS = 120


def apply_edits(repository: Repository, patch: Path) -> None:
    """Apply the whole patch to the working tree, or change nothing and raise."""
    done = repository.git.at(repository.root).attempt("apply", "--whitespace=nowarn", stdin=patch.read_bytes())
    if done.code:
        cause = "What the agent edited was changed here while it ran, so none of its edits was applied"
        raise DawnpatrolError(cause, "Run it again, or take them from the run's patch.", quote=done.error_text)


def undo_edits(repository: Repository, outbox: Outbox, run: RunRecord) -> None:
    """Take a run's edits out of the working tree, unless a person has staged, committed or changed them."""
    file = outbox.patch_of(run)
    if run.patch or not file.exists():
        return
    git, patch = Git(repository.root, Deadline(_SECONDS)), file.read_bytes()
    reverse = ("apply", "--reverse", "--whitespace=nowarn")
    try:
        # Where both directions fit the index, the edit only repeats lines that were there.
        is_staged = not git.attempt(*reverse, "--cached", "--check", stdin=patch).code
        is_staged = is_staged and git.attempt("apply", "--cached", "--check", stdin=patch).code != 0
        is_undone = not is_staged and not git.attempt(*reverse, stdin=patch).code
    except DawnpatrolError:
        is_undone = False
    if is_undone:
        log.warning("The edits of run %s were undone. To have them back: git apply %s", run.run_id, file)
    else:
        log.warning("The edits of run %s stay, as they were staged or changed since. They are in %s", run.run_id, file)
