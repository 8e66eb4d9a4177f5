"""Post to a Slack incoming webhook, with outside text escaped."""

import html
import re

from gateways.clock import Deadline
from gateways.hosting import Hosting
from routines.delivery.messages import OutgoingMessage, cut_notice, fitted, headline, missing_notice
from routines.delivery.senders.webhook import post_json
from state.config.delivery_target import DeliveryTarget
from state.markup import printable

_MAX_BYTES = 39_000  # Slack drops what follows 40,000 characters, and the notice of a cut needs some
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")


def send(target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline) -> None:
    whole = "\n\n".join(filter(None, [headline(message), missing_notice(message), message.text.rstrip()]))
    text, was_cut = fitted(printable(whole), _escaped, _MAX_BYTES)
    body = {
        "text": f"{text}\n\n{cut_notice(message)}" if was_cut else text,
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }
    post_json(target, message.key, body, deadline)


def _escaped(text: str) -> str:
    # Slack needs `link_names` to act on a bare @here, but servers that copy its webhooks do not.
    return _MENTION.sub("@\u200b", html.escape(text, quote=False))
