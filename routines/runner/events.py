"""Read an event's payload. It is outside text, and only ever passed on as data."""

import json
import os
from pathlib import Path

from gateways.files import read_text
from routines.runner.inputs import TriggerEvent, is_too_deep
from routines.runner.outbox import MOST_OUTPUT_BYTES


def read_event(name: str, payload: Path | None) -> TriggerEvent:
    """JSON is passed on as JSON, and anything else as text."""
    if payload is None and os.environ.get("GITHUB_EVENT_PATH"):
        payload = Path(os.environ["GITHUB_EVENT_PATH"])
    if payload is None:
        return TriggerEvent(name=name)
    text = read_text(payload, "payload", MOST_OUTPUT_BYTES)
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    return TriggerEvent(name=name, payload=text if is_too_deep(value) else value)
