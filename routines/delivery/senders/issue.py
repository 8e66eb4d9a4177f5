"""A comment on an issue, or an issue of its own. Its marker keeps it from being posted twice."""

import hashlib
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from gateways.clock import Deadline
from gateways.errors import DawnpatrolError
from gateways.github import GitHub, Json
from gateways.github_errors import GitHubError
from gateways.hosting import Hosting
from lanes.publish.notices import items_with_marker, notify_once
from routines.core.marked_issue import find_or_create
from routines.delivery.messages import OutgoingMessage, cut_notice, fitted, headline, missing_notice
from state.config.delivery_target import DeliveryTarget, filled_in, token_of
from state.markers import OUTPUT_MARKER, notice_marker
from state.markup import block, defused, inline, one_line, printable
from triage.sources.payloads import parse_time

_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 characters, and the heading and notices need some
_WIDTH = 100
_CLOCK_ERROR = timedelta(days=1)


def send(target: DeliveryTarget, message: OutgoingMessage, hosting: Hosting | None, deadline: Deadline) -> None:
    if hosting is None:
        remedy = "Set GITHUB_TOKEN and GITHUB_REPOSITORY, or run `gh auth login` in a clone. Then `dawnpatrol deliver`."
        raise DawnpatrolError("An issue needs GitHub, which is not in use here", remedy)
    number = _number(target)
    if token := token_of(target):
        address = replace(hosting.github.address, token=token, read_token="")
        hosting = replace(hosting, github=GitHub(address, deadline))
    # A marker holds only some characters, and a key may have any.
    key = "output:" + hashlib.sha256(message.key.encode(errors="replace")).hexdigest()[:24]
    try:
        if number:
            notify_once(hosting, number, {key: _body(message)}, "")
        else:
            _open_once(hosting, message, key)
    except GitHubError as error:
        if token and error.status == 401:
            raise DawnpatrolError(f"GitHub refused the token in {target.token}", "Set it to a valid one.") from error
        if error.is_missing:
            cause = f"Issue {number} cannot be found" if number else "No issue can be opened"
            remedy = "Check `issue`, that the repository has issues turned on, and that the token can see it."
            raise DawnpatrolError(f"{cause} (GitHub answered {error.status})", remedy) from error
        raise


def _number(target: DeliveryTarget) -> int | None:
    address = filled_in(target.address)
    if not re.fullmatch(r"new|#?[1-9][0-9]{0,11}", address):
        raise DawnpatrolError(f"The address of {target.label} is no issue", "Give an issue's number, or `new`.")
    return None if address == "new" else int(address.removeprefix("#"))


def _open_once(hosting: Hosting, message: OutgoingMessage, key: str) -> None:
    def search() -> Iterator[Json]:
        recent = _issues_since(hosting.github, message.created_at - _CLOCK_ERROR)
        return islice(items_with_marker(hosting.github, recent, {key}), 1)

    title = f"{one_line(defused(headline(message)))} ({message.created_at:%Y-%m-%d})"
    body = "\n\n".join([OUTPUT_MARKER, _body(message), notice_marker([key])])
    find_or_create(hosting, {"title": title, "body": body}, search)


def _issues_since(github: GitHub, start: datetime) -> Iterator[Json]:
    for page in github.pages("/issues", state="all", sort="created", direction="desc"):
        yield from (item for item in page if "pull_request" not in item)
        if page and (parse_time(page[-1]["created_at"]) or start) < start:
            return


def wrapped_block(text: str) -> str:
    """Put text in a code block, wrapped, since GitHub would not wrap it. A table's rows stay whole."""
    wrapper = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
    lines = text.split("\n")
    return block("\n".join(line if len(line) <= _WIDTH or line[0] == "|" else wrapper.fill(line) for line in lines))


def _body(message: OutgoingMessage) -> str:
    text, was_cut = fitted(printable(message.text), wrapped_block, _MOST_CHARACTERS)
    parts = [
        f"**{inline(headline(message))}**",
        inline(missing_notice(message), 1000),
        text,
        inline(cut_notice(message)) if was_cut else "",
    ]
    return "\n\n".join(filter(None, parts))
