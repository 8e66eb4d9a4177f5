"""One subject's way through a `for_each` chain. Of its item, only the id and the mode are stored."""

from typing import Literal

from pydantic import Field

from state.models.base import Model, Moment

LONGEST_SUBJECT = 200
MOST_OPEN_JOBS = 1000
"""For one chain, with those that are queued."""
JobEnding = Literal["done", "rejected", "cancelled", "expired"]


class NewSubject(Model):
    """What the state is told about a new item."""

    digests: tuple[str, ...]
    """The digests by which the item counts as handled."""
    subject: str = Field(min_length=1, max_length=LONGEST_SUBJECT)
    mode: str = Field(default="", max_length=LONGEST_SUBJECT)


class SubjectJob(NewSubject):
    id: str
    stages: tuple[str, ...]
    """The chain's routines when it opened, the first stage first."""
    listed_by: str
    """The run whose output holds its item."""
    place: int
    """Among that run's items, from 0."""
    opened_at: Moment
    ending: JobEnding | None = None
    ended_at: Moment | None = None
    reason: str = ""

    @property
    def first_stage(self) -> str:
        return self.stages[0]
