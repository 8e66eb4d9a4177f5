"""What goes into a run and what comes out. Both serialize, so that the body can run in a job of its own."""

import json
from typing import Any

from state.models.base import Model
from state.models.run_record import Progress, RunEnding, RunRecord, SourceStatus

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
    items: tuple[dict[str, Any], ...] = ()
    """The new ones, each with the names of its `sources`."""
    sources: tuple[SourceStatus, ...] = ()
    missing: tuple[str, ...] = ()
    """The sources that could not be read."""
    upstream: Upstream | None = None
    event: TriggerEvent | None = None

    def as_json(self) -> str:
        # pydantic's own writer refuses the lone surrogates that outside JSON can hold.
        return json.dumps(self.model_dump(), ensure_ascii=False)


class RunInput(Model):
    """All that executing a run needs from the state."""

    run: RunRecord
    progress: Progress = Progress()
    upstream: Upstream | None = None
    event: TriggerEvent | None = None
    refusal: str = ""
    """Why its body may not start, should its gate and sources find work."""


class RunResult(RunEnding):
    """How a run ended, and how far its sources were read. The latter counts only if it ended well."""

    checkpoints: dict[str, str] = {}
    new_ids: tuple[str, ...] = ()
    known_ids: tuple[str, ...] = ()
