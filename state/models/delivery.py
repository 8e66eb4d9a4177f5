"""An entry in the delivery queue."""

from typing import Literal

from state.models.base import Model, Moment
from state.models.message_field import MessageText

DeliveryStatus = Literal["local-only", "delivered", "delivery-failed"]


class DeliveryClaim(Model):
    """Says who is sending a delivery right now, so that no other machine sends it too."""

    holder: str
    until: Moment


class Notice(Model):
    """What happened to an output after its run ended. It is kept here, so that every try has the same body."""

    type: Literal["approval", "rejection", "withdrawal"]
    at: Moment
    by: str | None = None
    reason: str = ""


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
    note: str = ""
    """What became of a draft, or why it waits."""
    url: str = ""
    claim: DeliveryClaim | None = None
    notice: Notice | None = None
    """For an event other than the run's end."""

    @property
    def is_draft(self) -> bool:
        return self.label == "pull_request"

    @property
    def summary(self) -> str:
        return self.error or " ".join(filter(None, [self.note, self.url])) or self.state
