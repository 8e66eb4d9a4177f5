"""What a body is given. All of it is outside text."""

import json
from typing import Any

from state.model import Model
from state.run_record import SourceStatus


class Event(Model):
    name: str
    payload: Any = None


class Upstream(Model):
    routine: str
    run_id: str
    output: str


class Inputs(Model):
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
    event: Event | None = None

    def as_json(self) -> str:
        # pydantic's own writer refuses the lone surrogates that outside JSON can hold.
        return json.dumps(self.model_dump(), ensure_ascii=False)
