"""What a lane is told of other work: the findings that may have its cause, and writers' pull requests."""

from state.models.base import Model
from state.models.reading import Failure
from state.models.receipt import Verdict


class Peer(Model):
    """Another finding, which a maintainer has not split from the lane's."""

    id: str
    episode: int = 1
    tests: tuple[str, ...] = ()
    """Without parameters. Empty unless it is red and may be taken into the lane's finding."""
    failures: tuple[Failure, ...] = ()
    patch_head: str | None = None
    """Our commit with its patch."""
    verdict: Verdict | None = None
    unfixed_culprit: str | None = None
    """Its culprit, if its lane made no patch and it is red in one of the same jobs."""


class WriterPull(Model):
    """An open pull request to the default branch, by someone who can write."""

    number: int
    author: str
    head: str
