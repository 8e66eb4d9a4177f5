"""Read writers' open pull requests, one of which may already fix a failure."""

from dataclasses import dataclass
from datetime import datetime

from gateways.github import GitHub
from state.models.ledger import TrackerCursor
from state.models.peers import WriterPull
from triage.evidence import SourceResult
from triage.plan.claims import is_active
from triage.sources.people import can_write

_MOST_PULLS = 10
_MOST_PEOPLE_LOOKED_UP = 10


@dataclass(frozen=True, kw_only=True)
class WriterPullsRead(SourceResult):
    pulls: tuple[WriterPull, ...] = ()
    """The most recently updated first."""


def read_writer_pulls(github: GitHub, tracker: TrackerCursor, branch: str, now: datetime) -> WriterPullsRead:
    """Read one page of pull requests, and only if the issue list showed an active one that may be a writer's."""
    authors = {
        pull.number: pull.author
        for pull in tracker.pulls
        if is_active(pull.updated_at, now) and tracker.writers.get(pull.author, True)
    }
    page = next(github.pages("/pulls", state="open", base=branch, sort="updated", direction="desc")) if authors else []
    listed = [
        WriterPull(number=item["number"], author=authors[item["number"]], head=item["head"]["sha"])
        for item in page
        if item["number"] in authors
    ]
    unknown = list(dict.fromkeys(pull.author for pull in listed if pull.author not in tracker.writers))
    writers = tracker.writers | {author: can_write(github, author) for author in unknown[:_MOST_PEOPLE_LOOKED_UP]}
    return WriterPullsRead("pulls", pulls=tuple(pull for pull in listed if writers.get(pull.author))[:_MOST_PULLS])
