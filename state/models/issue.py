"""An open issue, as triage needs it."""

import hashlib
from typing import Literal

from state.models.base import Model, Moment

Kind = Literal["bug", "feature", "question"]


class Issue(Model):
    number: int
    title: str
    body: str = ""
    labels: tuple[str, ...] = ()
    type: str | None = None
    author: str | None = None
    assignees: tuple[str, ...] = ()
    reactions: int = 0
    comments: int = 0
    created_at: Moment | None = None
    updated_at: Moment | None = None
    duplicate_of: int | None = None
    """As a writer said in a comment."""
    from_file: bool = False

    @property
    def text_digest(self) -> str:
        return hashlib.sha256(f"{self.title}\0{self.body}".encode()).hexdigest()[:16]
