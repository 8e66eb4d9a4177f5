"""An entry in the delivery queue."""

from typing import Literal

from state.models.base import Model, Moment
from state.models.message_field import MessageText

DeliveryStatus = Literal["local-only", "delivered", "delivery-failed"]


class DeliveryClaim(Model):
    """Says who is sending a delivery right now, so that no other machine sends it too."""

    holder: str
    until: Moment


class Delivery(Model):
    """One message for one target."""

    key: str
    carries: Literal["output", "event"]
    label: str
    fingerprint: str
    home: str
    """The clone that retries it without being asked."""
    state: Literal["pending", "delivered", "void"] = "pending"
    attempts: int = 0
    tried_at: Moment | None = None
    error: MessageText = ""
    claim: DeliveryClaim | None = None
