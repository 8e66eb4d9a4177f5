"""What one clone knows about routines apart from their stored state: their files and their outputs."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass

from gateways.git import Repository
from routines.core.job_files import digest_of
from routines.runner.outbox import Outbox
from state.config.catalog import Catalog
from state.config.delivery_target import DeliveryTarget
from state.models.run_record import RunRecord


@dataclass(frozen=True)
class LocalRoutines:
    catalog: Catalog
    outbox: Outbox
    home: str
    """This clone's name in the state."""
    report_to: tuple[DeliveryTarget, ...]
    uses_github: bool
    """With it, the state is pushed, and others can read it."""

    def can_read(self, run: RunRecord | None) -> bool:
        """Tell whether a run saved its output where this machine can get it."""
        return run is not None and (run.home == self.home or run.artifact is not None or run.text is not None)

    def knows_edits(self, run: RunRecord) -> bool:
        """Tell whether `current_digest` follows edits to an output. Elsewhere, only an approval request has them."""
        return run.home == self.home or run.approval_request is not None

    def current_digest(self, run: RunRecord) -> str | None:
        """Return the digest of a run's output, or None if it was removed. Only its home can see an edit."""
        if run.home != self.home or run.artifact or run.text is not None:
            return run.approval_request.scope.digest if run.approval_request else run.digest
        content = self.outbox.read(run)
        return None if content is None else digest_of(content)


def clone_id(repository: Repository) -> str:
    # A link is made with its content in one step, so two first commands agree.
    link = repository.private_dir / "home"
    with suppress(FileExistsError):
        link.symlink_to(secrets.token_hex(6))
    # A copy of the clone has the same link, and must not take the first one's runs for its own.
    return digest_of(os.fsencode(link.parent.resolve() / link.readlink()))[:12]
