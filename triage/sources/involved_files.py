"""Whether the files involved in a stalled finding have changed, which is new evidence."""

from collections.abc import Callable
from dataclasses import dataclass

from gateways.git import Git
from state.markup import count
from triage.evidence import Snapshot


@dataclass(frozen=True)
class InvolvedFiles:
    git: Git
    base: Callable[[], str]
    name: str = "files"

    def read(self, snapshot: Snapshot) -> str:
        stalled = [f for f in snapshot.ledger.live if f.state == "stalled" and f.work.result and f.work.result.files]
        blobs = self.git.blobs(self.base()) if stalled else {}
        for finding in stalled:
            assert finding.work.result is not None
            changed = any(blobs.get(path) != blob for path, blob in finding.work.result.files.items())
            snapshot.ledger = snapshot.ledger.replacing(finding.but(work=finding.work.but(files_changed=changed)))
        return f"looked at {count(len(stalled), 'stalled finding')}"
