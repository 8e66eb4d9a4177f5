"""Read whether the files involved in a stalled finding have changed, which is new evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from gateways.git import Git
from state.markup import count
from state.models.triage_state import TriageState
from triage.evidence import FilesRead


@dataclass(frozen=True)
class InvolvedFiles:
    git: Git
    base: Callable[[], str]
    name: str = "files"

    def read(self, stored: TriageState, now: datetime) -> FilesRead:
        results = {finding.id: finding.work.result for finding in stored.ledger.live if finding.state == "stalled"}
        involved = {name: result.files for name, result in results.items() if result and result.files}
        blobs = self.git.blobs(self.base()) if involved else {}
        changed = {name: not files.items() <= blobs.items() for name, files in involved.items()}
        return FilesRead(self.name, f"looked at {count(len(involved), 'stalled finding')}", changed=changed)
