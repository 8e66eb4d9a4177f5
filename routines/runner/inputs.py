"""What a body is given. All of it is outside text."""

import json
from typing import Any

from state.models.base import Model
from state.models.run_record import SourceStatus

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
