"""A target's URL and token, from the environment. An error names the variable, never its value."""

import re

from gateways.errors import DawnpatrolError
from state.config.delivery_target import WEB_URL, DeliveryTarget, filled_in


def url_of(target: DeliveryTarget) -> str:
    url = filled_in(target.address)
    if not WEB_URL.fullmatch(url):
        remedy = "Give it in full, starting with https://, with no quotes or spaces."
        raise DawnpatrolError(f"The address of {target.label} is not a URL", remedy)
    return url


def token_of(target: DeliveryTarget) -> str | None:
    if not target.token:
        return None
    token = filled_in(target.token)
    if not re.fullmatch(r"[!-~]+", token):
        cause = f"{target.token} holds spaces or other characters that no token has"
        raise DawnpatrolError(cause, "Set it to the token alone, without `Bearer`.")
    return token
