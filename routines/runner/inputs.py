"""What goes into a run and what comes out. Both serialize, so that the body can run in a job of its own."""

import json
from typing import Any

from gateways.secrets import redact
from state.models.base import Model
from state.models.message_field import MessageText
from state.models.run_record import Progress, RunEnding, RunRecord, SourceStatus
from state.models.subject_job import NewSubject

Item = dict[str, Any]

DEEPEST = 200
"""Python reads JSON nearly as deep as its stack allows, and could then fail to write it."""


def is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(DEEPEST):
        holders = (
            inner.values() if isinstance(inner, dict) else inner for inner in level if isinstance(inner, dict | list)
        )
        level = [inner for holder in holders for inner in holder]
    return any(isinstance(inner, dict | list) for inner in level)


class TriggerEvent(Model):
    name: str
    payload: Any = None


class Upstream(Model):
    routine: str
    run_id: str
    output: str


class BodyInput(Model):
    """What a body is given. All of it is outside text."""

    routine: str
    run_id: str
    mode: str = ""
    subject: str = ""
    items: tuple[Item, ...] = ()
    """The new ones, each with the names of its `sources`."""
    sources: tuple[SourceStatus, ...] = ()
    missing: tuple[str, ...] = ()
    """The sources that could not be read."""
    upstream: Upstream | None = None
    event: TriggerEvent | None = None
    feedback: str = ""
    """Why a person rejected this stage's last output."""
    rejected_output: str = ""

    def as_json(self) -> str:
        # pydantic's own writer refuses the lone surrogates that outside JSON can hold.
        return json.dumps(self.model_dump(), ensure_ascii=False)

    def as_masked_json(self, secrets: tuple[str, ...]) -> str:
        """Return it as it is kept, with secrets masked. Each text is masked by itself, so the JSON stays whole."""

        def masked(value: object) -> object:
            if isinstance(value, dict):
                return {redact(key, secrets): masked(inner) for key, inner in value.items()}
            if isinstance(value, list | tuple):
                return list(map(masked, value))
            return redact(value, secrets) if isinstance(value, str) else value

        return json.dumps(masked(self.model_dump()))


class SourceReply(Model):
    """What one source gave."""

    items: tuple[Item, ...] = ()
    versions: dict[str, tuple[str, ...]] = {}
    """By id: the item's version, then others that count as handled with it. In a new version, it comes again."""
    known: tuple[str, ...] = ()
    """The stored digests of handled items that it left out."""
    checkpoint: str | None = None
    has_more: bool = False
    note: str = ""
    error: MessageText = ""


class RunInput(Model):
    """All that executing a run needs from the state."""

    run: RunRecord
    progress: Progress = Progress()
    upstream: Upstream | None = None
    event: TriggerEvent | None = None
    from_github: dict[str, SourceReply] = {}
    """Its `github` sources are read as it starts, so that the job of its body needs no token."""
    editor: str | None = None
    """The stage, this or a later one, from which its sources' strangers' text is withheld."""
    item: Item | None = None
    """For the first stage of a subject's job."""
    feedback: str = ""
    rejected_output: str = ""
    most_items: int = 0
    """How many jobs a run that lists items may open."""
    refusal: str = ""
    """Why its body may not start, should its gate and sources find work."""


class RunResult(RunEnding):
    """How a run ended, and how far its sources were read. The latter counts only if it ended well."""

    checkpoints: dict[str, str] = {}
    new_ids: tuple[str, ...] = ()
    known_ids: tuple[str, ...] = ()
    subjects: tuple[NewSubject, ...] = ()
    """From a run that lists items: one for each item in its output."""
