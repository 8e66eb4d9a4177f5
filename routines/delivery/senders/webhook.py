"""POST a message as JSON, the same byte for byte on every try."""

import json
from collections.abc import Mapping

from gateways import http
from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.hosting import Hosting
from routines.delivery.messages import OutgoingMessage
from state.config.delivery_target import WEB_URL, DeliveryTarget, filled_in, token_of
from triage.sources.payloads import timestamp


def send(target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline) -> None:
    body = {
        "routine": message.routine,
        "run_id": message.run_id,
        "key": message.key,
        "created_at": timestamp(message.created_at),
        "subject": message.subject,
        "text": message.text,
        **({"output": message.text} if message.fields.get("type") == "output" else {}),
        "missing": message.missing,
        **message.fields,
    }
    post_json(target, message.key, body, deadline)


def post_json(target: DeliveryTarget, key: str, body: Mapping[str, object], deadline: Deadline) -> None:
    url = filled_in(target.address)
    if not WEB_URL.fullmatch(url):
        remedy = "Give it in full, starting with https://, with no quotes or spaces."
        raise DawnpatrolError(f"The address of {target.label} is not a URL", remedy)
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    if token := token_of(target):
        headers["Authorization"] = f"Bearer {token}"
    status = http.post(url, json.dumps(body, sort_keys=True).encode(), headers, deadline)
    if not 200 <= status < 300:
        raise DawnpatrolError(f"The server answered {status}", _remedy(status))


def _remedy(status: int) -> str:
    if 300 <= status < 400:
        return "That is a redirect, which is never followed: give the final URL."
    if status in (401, 403):
        return "Check the URL and any `token`: one may have been revoked."
    if status in (404, 405, 410):
        return "Check the URL: the webhook may have been removed."
    if status == 413:
        return "Shorten the output, or raise the server's limit."
    if status in (408, 429) or status >= 500:
        return "When it works again, run `dawnpatrol deliver`."
    return "Check that it takes this JSON (docs/delivery.md)."
