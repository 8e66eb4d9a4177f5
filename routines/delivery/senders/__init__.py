"""Send one message to one target, once. The queue and its retries are the caller's."""

from collections.abc import Callable

from gateways.clock import Deadline
from gateways.hosting import Hosting
from routines.delivery.messages import OutgoingMessage
from routines.delivery.senders import desktop, issue, slack, webhook
from state.config.delivery_target import DeliveryTarget, TargetKind

_SENDERS: dict[TargetKind, Callable[[DeliveryTarget, OutgoingMessage, Hosting | None, Deadline], None]] = {
    "webhook": webhook.send,
    "slack": slack.send,
    "issue": issue.send,
    "desktop": desktop.send,
}


def send(target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline) -> None:
    """Send the message, or raise a DawnpatrolError that holds no address or token."""
    _SENDERS[target.kind](target, message, hosting, deadline)
