"""A routine's verified patch with its words, ready to be committed."""

from dataclasses import dataclass

from gateways.git import Git
from lanes.core.commits import OurCommit, patch_commit
from routines.delivery.messages import OutgoingMessage
from routines.draft.changes import changed_blobs
from routines.draft.text import commit_message, title_of
from state.models.receipt import Receipt


@dataclass(frozen=True)
class Proposal:
    git: Git
    branch: str
    base: str
    tree: str
    message: OutgoingMessage
    receipt: Receipt

    def commit(self) -> OurCommit:
        return patch_commit(self.git, self.base, self.tree, commit_message(self.message))

    def is_held_by(self, commit: OurCommit) -> bool:
        """Tell whether an earlier commit has this title, and makes the same files out of the same files."""
        is_same = changed_blobs(self.git, commit.base, commit.id) == changed_blobs(self.git, self.base, self.tree)
        return is_same and commit.subject == title_of(self.message)
