"""Record what an agent edits in the user's checkout, and undo it if its output is rejected."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.git import Git, GitError, Repository
from routines.runner.outbox import Outbox
from state.models.run_record import RunRecord

log = logging.getLogger(__name__)

_SECONDS = 120


@contextmanager
def recording_edits(repository: Repository, outbox: Outbox, run: RunRecord) -> Iterator[None]:
    """Save what changes in the working tree during the block as the run's patch. Its index is not touched."""
    from lanes.checkout.work_tree import WorkTree  # slow to import, and undoing has no use for it

    with tempfile.TemporaryDirectory(prefix="dawnpatrol-") as private:
        tree = WorkTree(repository, repository.root, Path(private), None)
        with _warning_of_git_errors():
            tree.adopt()
        try:
            yield
        finally:
            with _warning_of_git_errors():
                if tree.commit and (patch := tree.changes()):
                    outbox.write(outbox.patch_of(run), patch)


@contextmanager
def _warning_of_git_errors() -> Iterator[None]:
    """A file that git cannot read is no reason to fail a run."""
    try:
        yield
    except GitError as error:
        log.warning("The agent's edits cannot be recorded, so they will not be undone. %s", error)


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
