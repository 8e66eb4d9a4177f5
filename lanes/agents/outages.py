"""Tell a model that cannot be used from an agent that failed, and name the remedy."""

import re
from dataclasses import dataclass

from gateways.message import Message, with_output
from lanes.agents.output import output_tail


@dataclass(frozen=True)
class Outage:
    cause: str
    remedy: str

    def explain(self, title: str, message: str, *, key: str, endpoint: str) -> Message:
        remedy = self.remedy.format(key=key, endpoint=endpoint)
        return with_output(f"{title} {self.cause}. {remedy}", " ".join(output_tail(message).split()))


BAD_KEY = Outage("could not sign in to its model", "Check that {key} holds a valid key.")
NO_CLOUD_LOGIN = Outage("could not sign in to its cloud provider", "Check the login that `agent.env` names.")
NO_CREDIT = Outage("is out of credit or quota", "Check the billing of the account behind {key}.")
RATE_LIMIT = Outage("hit a rate limit", "Run again later, or lower `parallel_lanes`.")
OVERLOADED = Outage("found its model overloaded or down", "Run again later.")
UNREACHABLE = Outage("could not reach its model", "Check the network, the proxy settings and {endpoint}.")
NO_MODEL = Outage("did not find its model", "Check `agent.model` and {endpoint}.")

_BY_STATUS = {401: BAD_KEY, 402: NO_CREDIT, 403: BAD_KEY, 404: NO_MODEL, 408: UNREACHABLE, 429: RATE_LIMIT}
_STATUS = re.compile(r"\b(?:status|API Error):? (\d{3})\b")
_NO_CREDIT = re.compile(
    r"credit balance is too low|insufficient_quota|exceeded your current quota|quota exceeded"
    r"|(hit|reached) your .{0,30}usage limits?",
    re.I,
)
_BAD_KEY = re.compile(
    r"\bauthentication[ _]?(error|failed)\b|\bfailed to authenticate\b|\b401\W{1,3}(client error\W+)?unauthori[sz]ed\b"
    r"|\b(invalid|incorrect|missing|expired)[ _](x-)?api[ _-]?key\b|\bapi[ _-]?key (is )?(not valid|invalid|expired)\b",
    re.I,
)
_RATE_LIMIT = re.compile(
    r"\brate[ _-]?limit[ _]?(error|exceeded|reached)\b|\brate[ -]limited\b|\b(hit|exceeded) (a|the|your) rate limit\b"
    r"|\b429\W{1,3}((client error\W+)?too many requests|rate limit)\b",
    re.I,
)
_NO_CLOUD_LOGIN = re.compile(r"could not load [\w ]{0,30}credentials", re.I)
_OVERLOADED = re.compile(r"overloaded|high demand|at capacity", re.I)
_UNREACHABLE = re.compile(
    r"unable to connect|connection (refused|error|failed|reset)|error sending request|stream disconnected"
    r"|timed out|ECONN[A-Z]+|ENOTFOUND|certificate",
    re.I,
)


def plain_outage(message: str) -> Outage | None:
    """Find an outage in text that may be about anything, so only by wording that leaves no doubt."""
    rules = ((_NO_CREDIT, NO_CREDIT), (_BAD_KEY, BAD_KEY), (_RATE_LIMIT, RATE_LIMIT))
    return next((outage for pattern, outage in rules if pattern.search(message)), None)


def api_outage(message: str, status: int | None = None) -> Outage | None:
    """Find the outage behind a failed call to the model. Return None if the request itself was at fault."""
    if outage := plain_outage(message):
        return outage
    if _NO_CLOUD_LOGIN.search(message):
        return NO_CLOUD_LOGIN
    if status is None and (found := _STATUS.search(message)):
        status = int(found[1])
    if status is not None:
        return OVERLOADED if status >= 500 else _BY_STATUS.get(status)
    if _OVERLOADED.search(message):
        return OVERLOADED
    return UNREACHABLE if _UNREACHABLE.search(message) else None
