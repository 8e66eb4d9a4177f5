"""The interface of a sender, and the message that it is given."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from gateways.clock import Deadline
from gateways.hosting import Hosting
from state.config.delivery_target import DeliveryTarget


@dataclass(frozen=True)
class OutgoingMessage:
    key: str
    """Identifies the message, and is the same on every retry."""
    routine: str
    run_id: str
    created_at: datetime
    subject: str
    """May be empty."""
    text: str
    """Outside text."""
    missing: tuple[str, ...] = ()
    """Sources that could not be read, which whoever reads the text must be told."""
    fields: Mapping[str, object] = field(default_factory=dict)
    """More for a program to read, such as `type` and `status`."""


class Sender(Protocol):
    def __call__(
        self, target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline
    ) -> None:
        """Try once to send the message, or raise a DawnpatrolError that holds no address or token."""
