"""What a body is given. All of it is outside text."""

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
